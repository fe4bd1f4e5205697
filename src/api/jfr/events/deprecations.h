#pragma once

#include "threads/thread.h"

namespace bromo::jfr {

// A call is linked only once, so each chunk reports all that have been so far. It reaches no
// safepoint.
void emit_deprecated_calls(Thread& thread);

}  // namespace bromo::jfr
