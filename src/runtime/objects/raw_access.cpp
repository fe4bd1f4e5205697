#include "runtime/objects/raw_access.h"

namespace bromo::runtime {
namespace {

[[gnu::noinline]] bool try_raw_access(FunctionRef<void()> access) {
  return raw_access_or<false>([&] {
    access();
    return true;
  });
}

}  // namespace

constinit thread_local RecoveryPoint* raw_access_recovery = nullptr;

Throws<void> raise_access_fault(Thread& thread) {
  return thread.raise(Error::kInternal, "a fault occurred in an unsafe memory access operation");
}

Throws<void> access_raw_memory(Thread& thread, FunctionRef<void()> access) {
  if (try_raw_access(access)) return {};
  return raise_access_fault(thread);
}

// The handler blocks no signal, so there is no mask to restore.
void abandon_raw_access() {
  if (RecoveryPoint* recovery = std::exchange(raw_access_recovery, nullptr)) recovery->resume();
}

}  // namespace bromo::runtime
