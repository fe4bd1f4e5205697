// JNI local references beyond half of a thread's handle area. The other half is left to the VM.
//
// They lie in blocks, each of which takes one slot of the handle stack as its marker. A block is
// dead once the stack has been cut back below its marker, so nothing has to tell it that a native
// method has returned. A dead block goes at the next spill or visit, whichever is first. So one
// that seems alive again, because the stack has regrown, has missed no move of an object.
#pragma once

#include "threads/thread.h"

namespace bromo {

inline bool must_spill_handles(const Thread& thread) {
  return thread.handle_top - thread.handle_base > thread.handle_limit - thread.handle_top;
}

// The thread is running for these three.
Ref* spill_handle(Thread& thread, Ref object);
// Later handles die when the stack is cut back to where it is now.
void start_new_handle_block(Thread& thread);
bool is_spilled_handle(const Thread& thread, const Ref* slot);

// The caller may visit the thread's roots.
void visit_spilled_handles(Thread& thread, FunctionRef<void(Ref&)> visit);

}  // namespace bromo
