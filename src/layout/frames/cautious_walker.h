// Walks a stack that may be stopped at any instruction, half built or damaged. It reads nothing
// outside the stack, the metadata and the code but a running continuation's frozen frames, and is
// safe in a signal handler.
#pragma once

#include "layout/frames/frame_walker.h"
#include "layout/frames/frozen_stack.h"
#include "layout/metadata/trace_entry.h"
#include "target/frame_stage.h"

namespace bromo {

// The part of a stack that may be read: from `low` to `high`, as its thread addresses it.
struct StackWindow {
  Address low;
  Address high;
  // The offset from the stack to a copy of it, or 0. A walk rewrites the copy's links as it passes
  // them, so that any walker can follow them afterwards.
  Address shift = 0;

  bool holds(Address start, size_t bytes) const {
    return start % kSlotBytes == 0 && start >= low && start <= high && bytes <= high - start;
  }
};

struct Activation {
  TraceEntry place;
  CodeKind tier;
  const Scope* scope;  // Null unless the frame is optimized.
  // Null for the activations of a frame that was stopped between safepoints, whose places are
  // approximate.
  const Frame* frame;
};

class CautiousWalker {
 public:
  // The registers, which may be null, matter only while the anchor is 0.
  CautiousWalker(StackWindow stack, Address anchor, const StackRegisters* registers);

  // Visits the activations, newest first and inlined ones included, while `visit` returns true.
  // Call it only once. `resolve` leads to frozen frames, and returns null if the heap cannot be
  // read. Frozen frames are thawed into a copy of a stack; without a copy they are read in place,
  // and have no `frame`.
  void for_each_activation(Resolver resolve, FunctionRef<bool(const Activation&)> visit);

  // Whether a frame link was invalid, so that the older frames are missing.
  bool is_broken() const { return is_broken_; }
  // Whether the thread was in Java code. No map describes its stack below `unmapped_end`.
  bool is_between_safepoints() const { return unmapped_end_ != 0; }
  Address unmapped_end() const { return unmapped_end_; }

 private:
  template <typename T>
  T& at(Address address) const {
    return *at_address<T>(address + stack_.shift);
  }

  void find_newest_frame(const StackRegisters& registers);
  void skip_helpers(const StackRegisters& registers);
  void interrupt_frame(Address pc, Address fp);
  bool visit_interrupted(FunctionRef<bool(const Activation&)> visit) const;

  bool is_sound(FrameLink link, Address callee_fp) const;
  bool has_sound_header(Address fp, bool has_position) const;
  bool follow_link(Address fp);
  bool follow_anchor(Address& anchor, Address callee_fp);

  void thaw_into_copy(Address callee_fp, Resolver resolve);
  bool visit_frozen(Ref chunk, Resolver resolve, FunctionRef<bool(const Activation&)> visit);

  StackWindow stack_;
  Address anchor_;
  Address interrupted_pc_ = 0;  // In the newest frame's code.
  Address interrupted_fp_ = 0;  // 0 if that frame is not built.
  FrameLink first_link_{};      // The link to the first frame that is at a call.
  Address unmapped_end_ = 0;
  bool is_broken_ = false;
};

}  // namespace bromo
