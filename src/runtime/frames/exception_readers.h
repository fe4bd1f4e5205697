// Looks ahead on the stack for what the program can read of a new exception, so that nothing else
// of it has to be made. No function here reaches a safepoint.
#pragma once

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::runtime {

// Each includes those before it.
enum class Reading : uint8_t { kClass, kMessage, kAnything };

// For an exception that the newest frame's instruction is about to throw.
Reading reading_of_raised(const Thread& thread, const Class& thrown);

// Whether that handler keeps to itself any exception that it gets, and at most tests its class.
bool reads_only_class(Method& method, Bci handler);

// For the throwable whose native `fillInStackTrace` is the newest frame.
bool may_read_trace(const Thread& thread, const Class& thrown);

}  // namespace bromo::runtime
