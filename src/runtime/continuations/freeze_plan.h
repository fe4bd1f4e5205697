// What freezing has to know of the frames that the innermost continuation has on the stack: where
// to cut them into segments, where their references lie, and what keeps their code.
//
// A carrier's threads mostly yield where the last one did. So a plan places everything relative
// to the anchor, and serves again for as long as the same compiled frames lie there.
#pragma once

#include <vector>

#include "layout/frames/frame_walker.h"
#include "threads/handle.h"

namespace bromo::runtime {

class FreezePlan {
 public:
  using Offset = int32_t;  // From the anchor.

  // The frames of one segment. Its ranges of the other lists start where the newer part's end.
  struct Part {
    Offset start;
    Offset end;
    uint32_t slots_end;
    uint32_t kept_end;
  };

  // What a frame needs kept alive: its code, or the class of a method that is interpreted.
  struct Kept {
    Code* code;
    const Class* type;
    Handle keeper;  // For the user to fill in.
  };

  // The thread has called the runtime. False if a frame pins the continuation.
  bool take(const ThreadRecord& thread, FrozenFrames older_frames);

  // From the oldest frame. It leads to the entry frame until more are thawed.
  const FrameLink& last_link(Address anchor) const {
    return at_address<FrameLink>(anchor + parts.back().end)[-1];
  }

  std::vector<Part> parts;    // Newest first.
  std::vector<Offset> slots;  // Of references, null or not.
  std::vector<Kept> kept;

 private:
  struct Return {
    Offset link;
    Address pc;
  };

  bool still_holds(Address anchor) const;
  void note_keeper(const Frame& frame);

  std::vector<Return> returns_;  // To each frame, and then to the entry.
  bool is_reusable_ = false;
  uint64_t freed_code_count_ = 0;
};

}  // namespace bromo::runtime
