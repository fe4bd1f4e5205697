#pragma once

#include <string>

#include "threads/thread.h"

namespace bromo::vm {

// Every Java thread's stack and locks at one moment, in the format that dump analysers read.
std::string dump_threads(Thread& thread);

}  // namespace bromo::vm
