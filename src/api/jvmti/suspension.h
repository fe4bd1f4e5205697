// Suspending threads, and throwing exceptions in them.
//
// A suspended thread goes on until it next heeds tools, but it runs no bytecode on the way.
#pragma once

#include "threads/thread.h"

namespace bromo::jvmti {

bool is_suspended(Ref java_thread);

// Whether the thread's frames stay as they are while `self` looks at them.
inline bool is_current_or_suspended(const Thread& self, Ref java_thread) {
  return java_thread == self.current_thread || java_thread == self.carrier_thread ||
         is_suspended(java_thread);
}

// Blocks the running thread, which need not be the one that is suspended.
void wait_for_resumption(Thread& thread, Handle java_thread);

}  // namespace bromo::jvmti
