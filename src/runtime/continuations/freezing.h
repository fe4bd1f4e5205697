// Moving the frames of the innermost continuation from a thread's stack to the heap.
#pragma once

#include "runtime/continuations/continuations.h"

namespace bromo::runtime {

// The steps of a suspension, from an entry point that generated code has called. The call's exit
// frame is frozen too, and goes on in `finish_suspended_call`. Nothing has changed until the last
// step. A Suspension needs a HandleScope that outlasts it.
class Suspension : Immovable {
 public:
  // The thread is in a continuation. Between `reserve` and `freeze`, nothing may walk its stack,
  // unless all of it has been thawed here.
  explicit Suspension(Thread& thread, FrozenFrames older_frames = FrozenFrames::kSkip);

  Pinning pinning() const { return pinning_; }
  // Allocates all that `freeze` needs. The continuation must not be pinned.
  Throws<void> reserve();
  // Returns where the carrier goes on. Nothing may reach a safepoint from here to there. `waiter`
  // is not null exactly if the thread has an `awaited_object`.
  const Resumption* freeze(void* waiter);

 private:
  Thread& thread_;
  Pinning pinning_ = Pinning::kNone;
};

}  // namespace bromo::runtime
