// What the options ask for when memory runs out or the VM crashes.
#pragma once

#include <string_view>

#include "threads/thread.h"

namespace bromo::vm {

// Before an OutOfMemoryError for the heap or for metadata. Only the first one counts.
void act_on_out_of_memory(Thread& thread, std::string_view message);

// After the crash report.
[[noreturn]] void end_after_crash();

}  // namespace bromo::vm
