// What the options ask for when memory runs out or the VM crashes.
#pragma once

#include <string_view>

#include "threads/thread.h"

namespace bromo::vm {

// Called before an OutOfMemoryError for the heap or for metadata. Only the first call does
// anything.
void act_on_out_of_memory(Thread& thread, std::string_view message);

// Called after the crash report.
[[noreturn]] void end_after_crash();

}  // namespace bromo::vm
