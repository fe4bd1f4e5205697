#include "runtime/objects/raw_access.h"

#include <setjmp.h>

namespace bromo::runtime {
namespace {

constinit thread_local sigjmp_buf* access_start = nullptr;

}  // namespace

bool try_raw_access(FunctionRef<void()> access) {
  sigjmp_buf start;
  // The handler blocks no signal, so there is no mask to restore.
  if (sigsetjmp(start, 0) != 0) return false;
  access_start = &start;
  access();
  access_start = nullptr;
  return true;
}

Throws<void> access_raw_memory(Thread& thread, FunctionRef<void()> access) {
  if (try_raw_access(access)) return {};
  return thread.raise(Error::kInternal, "a fault occurred in an unsafe memory access operation");
}

void abandon_raw_access() {
  if (sigjmp_buf* start = std::exchange(access_start, nullptr)) siglongjmp(*start, 1);
}

}  // namespace bromo::runtime
