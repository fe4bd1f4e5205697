// Touching memory outside the heap, which may belong to a mapped file that has been cut short.
#pragma once

#include "target/isa.h"
#include "threads/thread.h"

#include BROMO_RECOVERY_HEADER

namespace bromo::runtime {

// A bus error abandons `access` and throws InternalError, so `access` holds no lock and nothing
// with a destructor, and reaches no safepoint.
Throws<void> access_raw_memory(Thread& thread, FunctionRef<void()> access);

// Where the current thread goes on after a bus error, or null.
extern constinit thread_local RecoveryPoint* raw_access_recovery;

// Gives the result of `access`, or `kOnFault` if a bus error abandons it. This costs a few stores,
// so after a fault the caller's variables are lost: it must return the result at once.
template <auto kOnFault>
[[gnu::always_inline]] inline decltype(kOnFault) raw_access_or(auto access) {
  RecoveryPoint recovery;
  if (BROMO_RESUMED_AT(recovery)) return kOnFault;
  raw_access_recovery = &recovery;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  auto result = access();
  // Even loads have to be done by now.
  asm volatile("" : "+r"(result) : : "memory");
  raw_access_recovery = nullptr;
  return result;
}

// Throws the InternalError of a bus error.
Throws<void> raise_access_fault(Thread& thread);

// For the handler of SIGBUS. Returns if the current thread is not inside such an access.
void abandon_raw_access();

}  // namespace bromo::runtime
