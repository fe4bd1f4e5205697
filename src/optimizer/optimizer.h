// The optimizing compiler, as the tiering policy sees it.
#pragma once

#include "layout/code/code.h"
#include "threads/thread.h"

namespace bromo::optimizer {

// Compiles and installs the method, or with an `osr_bci` other than kNotOsr, code that adopts a
// template frame at that loop header. Null on failure; `is_unoptimizable` is then set if trying
// again is futile. The thread is running and inside a HandleScope; it reaches safepoints, but runs
// no Java code and loads no class.
Code* compile(Thread& thread, Method& method, int32_t osr_bci);

}  // namespace bromo::optimizer
