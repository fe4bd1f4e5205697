// What freezing has to know of the frames that the innermost continuation has on the stack: where
// to cut them into segments, where their references lie, which hold locks, and what keeps their
// code.
//
// A carrier's threads mostly yield at a few places. So a plan gives everything relative to the
// anchor, and each carrier caches its last few.
#pragma once

#include <vector>

#include "layout/frames/frame_walker.h"

namespace bromo::runtime {

class FreezePlan {
 public:
  using Offset = int32_t;  // Relative to the anchor.

  // The frames of one segment. Its ranges of `slots` and `kept` start where those of the newer part
  // end.
  struct Part {
    Offset start;
    Offset end;
    uint32_t slots_end;
    uint32_t kept_end;
    uint32_t lock_holders_end;
    uint32_t first_lock;  // Its index in the lock stack, as `assign_locks` last found it.
  };

  // What a frame needs kept alive: its code, or the class of a method that is interpreted.
  struct Kept {
    Code* code;
    const Class* type;
    Ref keeper;  // For the freezer to fill in.
  };

  // Returns the plan for the current thread, which has called the runtime, or null if a frame pins
  // the continuation. The plan is valid until the next safepoint.
  static FreezePlan* of(const ThreadRecord& thread);

  // The link from the oldest frame to the entry frame.
  const FrameLink& last_link(Address anchor) const {
    return at_address<FrameLink>(anchor + parts.back().end)[-1];
  }
  // Gives each part the entries of the lock stack, from `first` up to `end`, that its frames took.
  void assign_locks(Address anchor, uint32_t first, uint32_t end);

  std::vector<Part> parts;    // Newest first.
  std::vector<Offset> slots;  // The slots that hold references, null or not.
  std::vector<Kept> kept;
  // The most that all parts take of a chunk, without their locks.
  size_t segment_bytes = 0;
  size_t element_count = 0;

 private:
  struct Return {
    Offset link;
    uint32_t position;  // Of the template frame that is returned to, or 0.
    Address pc;
  };

  // An optimized frame that holds locks, or a template frame, whose lock mark tells.
  struct LockHolder {
    Offset template_frame;  // Or 0.
    uint32_t lock_count;
  };

  bool matches(Address anchor) const;
  bool make(const ThreadRecord& thread);
  void add_return(Offset link, const Frame& frame);
  bool add_java_frame(const Frame& frame, Address anchor);

  std::vector<Return> returns_;  // The return addresses into each frame, and then into the entry.
  std::vector<LockHolder> lock_holders_;
  bool is_reusable_ = false;
  uint64_t freed_count_ = 0;
};

}  // namespace bromo::runtime
