// What the optimizer has done so far, for CompilationMXBean and `jstat`.
#pragma once

#include <string>

#include "layout/code/code.h"

namespace bromo::runtime {

struct CompilationStatistics {
  struct Attempt {
    std::string method;  // Such as "java/lang/String charAt". Empty before the first attempt.
    bool is_osr = false;
    uint32_t bytecode_length = 0;
  };

  struct Totals {
    uint64_t count = 0;
    int64_t nanos = 0;
    uint64_t bytecode_length = 0;
  };

  uint64_t compiled() const { return for_calls.count + for_loops.count; }
  int64_t nanos() const { return for_calls.nanos + for_loops.nanos + failed.nanos; }

  Totals for_calls;
  Totals for_loops;
  Totals failed;
  uint64_t instruction_bytes = 0;
  uint64_t code_bytes = 0;  // With the tables that describe the instructions.
  uint64_t given_up = 0;    // Code that was retired because a frame deoptimized.
  int64_t longest_nanos = 0;
  uint64_t queued = 0;
  uint64_t queue_length = 0;
  uint64_t longest_queue = 0;
  uint32_t threads = 0;
  Attempt last_compiled;
  Attempt last_failed;
  Attempt last_given_up;
};

// Any thread may call these. `code` is null after a failure.
void count_compilation(const Method& method, int32_t osr_bci, const Code* code, int64_t nanos);
void count_deoptimized_code(const Code& code);
void count_compiler_thread();
void count_queue_change(size_t length);
CompilationStatistics compilation_statistics();
uint32_t most_compiler_threads();

}  // namespace bromo::runtime
