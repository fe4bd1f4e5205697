#include "runtime/compilation_statistics.h"

#include "base/format.h"
#include "base/mutex.h"

namespace bromo::runtime {
namespace {

constinit Mutex mutex;
[[clang::no_destroy]] CompilationStatistics statistics;

}  // namespace

void count_compilation(const Method& method, int32_t osr_bci, bool has_succeeded, int64_t nanos) {
  const MutexLock lock{mutex};
  statistics.nanos += nanos;
  ++(has_succeeded ? statistics.compiled : statistics.failed);
  (has_succeeded ? statistics.last_compiled : statistics.last_failed) = {
      format("{} {}", method.holder->name->text(), method.name->text()), osr_bci != kNotOsr,
      method.bytecode_length};
}

void count_code_given_up() {
  const MutexLock lock{mutex};
  ++statistics.given_up;
}

CompilationStatistics compilation_statistics() {
  const MutexLock lock{mutex};
  return statistics;
}

}  // namespace bromo::runtime
