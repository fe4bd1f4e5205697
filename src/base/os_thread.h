// Starting threads of the system.
#pragma once

#include "base/units.h"

namespace bromo::os {

// Nobody joins it. False if the system has no more threads, or no room for the stack.
[[nodiscard]] bool start_thread(size_t stack_bytes, void* (*body)(void*), void* argument = nullptr);

}  // namespace bromo::os
