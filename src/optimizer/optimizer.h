// The optimizing compiler, as the tiering policy sees it.
#pragma once

#include "layout/code/code.h"
#include "threads/thread.h"

namespace bromo::optimizer {

// Compiles and installs the method. With an `osr_bci` other than kNotOsr, compiles code that adopts
// a template frame at that loop header instead. Returns null on failure, and then sets
// Method::is_unoptimizable if trying again is futile. The thread is running and inside a
// HandleScope. It reaches safepoints, but runs no Java code and loads no class.
Code* compile(Thread& thread, Method& method, int32_t osr_bci);

}  // namespace bromo::optimizer
