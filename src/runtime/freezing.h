// Moving the frames of the innermost continuation from a thread's stack to the heap.
#pragma once

#include <vector>

#include "layout/frame_walker.h"
#include "layout/frozen_stack.h"
#include "runtime/continuations.h"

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
  // The frames of one segment. Its ranges of the lists below start where the newer part's end.
  struct Part {
    Address start;
    Address end;
    size_t references_end;
    size_t keepers_end;
  };

  // What a frame needs kept alive: its code, or the class of a method that is interpreted.
  struct Kept {
    Code* code;
    const Class* type;
    Handle keeper;
  };

  // Each thread keeps these for its next suspension, which then allocates none.
  struct Lists {
    std::vector<Part> parts;             // Newest first.
    std::vector<const Ref*> references;  // The frames' slots that are not null.
    std::vector<Kept> kept;
  };
  static thread_local std::unique_ptr<Lists> spare_lists_;

  void survey_frames(FrozenFrames older_frames);
  void note_keeper(const Frame& frame);
  size_t lock_count() const { return thread_.lock_depth() - outer_lock_count_; }
  Throws<void> keep_code_alive();
  Throws<void> fit_arrays();
  bool is_survey_current() const;
  void push_segment(FrozenStack& stack, Ref references, size_t index);

  Thread& thread_;
  Pinning pinning_ = Pinning::kNone;
  Frame entry_{};
  size_t outer_lock_count_ = 0;
  std::unique_ptr<Lists> lists_;
  std::vector<Part>& parts_ = lists_->parts;
  std::vector<const Ref*>& references_ = lists_->references;
  std::vector<Kept>& kept_ = lists_->kept;
  Handle chunk_;
};

}  // namespace bromo::runtime
