// Moving the frames of the innermost continuation from a thread's stack to the heap.
#pragma once

#include <memory>

#include "runtime/continuations/continuations.h"
#include "runtime/continuations/freeze_plan.h"

namespace bromo::runtime {

// The steps of a suspension, from an entry point that generated code has called. Its exit frame is
// frozen too, and goes on in `finish_suspended_call`. Nothing has changed until the last step. It
// needs a HandleScope that outlasts it.
class Suspension : Immovable {
 public:
  // The thread is in a continuation. Between `reserve` and `freeze`, nothing may walk its stack,
  // unless all of it has been thawed here.
  explicit Suspension(Thread& thread, FrozenFrames older_frames = FrozenFrames::kSkip);
  ~Suspension();

  Pinning pinning() const { return pinning_; }
  // If it is not pinned: allocates all that `freeze` needs.
  Throws<void> reserve();
  // Returns where `enterSpecial` goes on. Nothing may reach a safepoint from here to there.
  const Resumption* freeze(void* waiter);

 private:
  size_t lock_count() const { return thread_.lock_depth() - outer_lock_count_; }
  Throws<void> keep_code_alive();
  Throws<void> fit_arrays();
  bool is_plan_current() const;
  void push_segment(FrozenStack& stack, Ref references, size_t index);

  Thread& thread_;
  Pinning pinning_ = Pinning::kNone;
  std::unique_ptr<FreezePlan> plan_;
  FrameLink entry_{};  // The link to the entry frame.
  size_t outer_lock_count_ = 0;
  Handle chunk_;
};

}  // namespace bromo::runtime
