// What the optimizer has done so far, for CompilationMXBean and `jstat`.
#pragma once

#include <string>

#include "layout/code/code.h"

namespace bromo::runtime {

struct CompilationStatistics {
  struct Attempt {
    std::string method;  // "java/lang/String charAt". Empty before the first.
    bool is_osr = false;
    uint32_t bytecode_length = 0;
  };

  int64_t nanos = 0;
  uint64_t compiled = 0;
  uint64_t failed = 0;
  uint64_t given_up = 0;  // By a frame that deoptimized.
  Attempt last_compiled;
  Attempt last_failed;
};

// Any thread may call these.
void count_compilation(const Method& method, int32_t osr_bci, bool has_succeeded, int64_t nanos);
void count_code_given_up();
CompilationStatistics compilation_statistics();

}  // namespace bromo::runtime
