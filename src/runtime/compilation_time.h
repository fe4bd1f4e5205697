// The time that the optimizer has spent, for CompilationMXBean.
#pragma once

#include <cstdint>

#include "base/atomic.h"

namespace bromo::runtime {

inline int64_t total_compilation_nanos = 0;

inline void add_compilation_time(int64_t nanos) { fetch_add(total_compilation_nanos, nanos); }
inline int64_t compilation_nanos() { return load_relaxed(total_compilation_nanos); }

}  // namespace bromo::runtime
