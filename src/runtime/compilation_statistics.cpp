#include "runtime/compilation_statistics.h"

#include "base/format.h"
#include "base/mutex.h"
#include "base/options/options.h"

namespace bromo::runtime {
namespace {

constinit Mutex mutex;
[[clang::no_destroy]] CompilationStatistics statistics;

CompilationStatistics::Attempt attempt_of(const Method& method, int32_t osr_bci) {
  return {format("{} {}", method.holder->name->text(), method.name->text()), osr_bci != kNotOsr,
          method.bytecode_length};
}

}  // namespace

void count_compilation(const Method& method, int32_t osr_bci, const Code* code, int64_t nanos) {
  const MutexLock lock{mutex};
  CompilationStatistics::Totals& totals = code == nullptr      ? statistics.failed
                                          : osr_bci == kNotOsr ? statistics.for_calls
                                                               : statistics.for_loops;
  totals = {totals.count + 1, totals.nanos + nanos,
            totals.bytecode_length + method.bytecode_length};
  (code != nullptr ? statistics.last_compiled : statistics.last_failed) =
      attempt_of(method, osr_bci);
  statistics.longest_nanos = std::max(statistics.longest_nanos, nanos);
  if (code == nullptr) return;
  statistics.instruction_bytes += code->instructions.size();
  statistics.code_bytes += code->block_bytes;
}

void count_deoptimized_code(const Code& code) {
  const MutexLock lock{mutex};
  ++statistics.given_up;
  statistics.last_given_up = attempt_of(*code.method, code.osr_bci);
}

void count_queue_change(size_t length) {
  const MutexLock lock{mutex};
  if (length > std::exchange(statistics.queue_length, length)) ++statistics.queued;
  statistics.longest_queue = std::max(statistics.longest_queue, length);
}

uint32_t most_compiler_threads() {
  constexpr uint32_t kMost = 8;
  return std::clamp(options().processor_count / 2, 1U, kMost);
}

void count_compiler_thread() {
  const MutexLock lock{mutex};
  ++statistics.threads;
}

CompilationStatistics compilation_statistics() {
  const MutexLock lock{mutex};
  return statistics;
}

}  // namespace bromo::runtime
