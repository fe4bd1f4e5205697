// The one way to walk a thread's stack. The thread is the caller, or is stopped.
#pragma once

#include "base/function_ref.h"
#include "layout/code/code.h"
#include "layout/frames/frame.h"
#include "layout/frames/thread_record.h"

namespace bromo {

enum class FrameKind : uint8_t { kTemplate, kOptimized, kNative, kEntry };

// A physical frame.
struct Frame {
  FrameKind kind;
  Address fp;
  Address pc;        // Where the frame continues. 0 for a native method that is in its C function.
  Code* code;        // Null when `pc` is 0.
  const Site* site;  // Only for an optimized frame.
  SavedRegisters* registers;  // Non-null when the frame called the runtime.

  TemplateFrame& header() const { return TemplateFrame::at(fp); }
  uint64_t& slot(uint32_t index) const {
    return *at_address<uint64_t>(fp + TemplateFrame::slot_offset(index));
  }

  NativeRole native_role() const {
    return kind == FrameKind::kNative ? NativeRole{header().position} : NativeRole::kOrdinary;
  }
  bool enters_continuation() const { return native_role() >= NativeRole::kEntersContinuation; }
  bool enters_virtual_thread() const { return native_role() == NativeRole::kEntersVirtualThread; }
  bool has_frozen_callees() const {
    return fp != 0 && enters_continuation() && !ContinuationEntry::at(fp).chunk.is_null();
  }
};

// What a walk does about the older frames of a running continuation that are still in the heap.
// To thaw them, the walking thread must be running.
enum class FrozenFrames : bool { kThaw, kSkip };

// Thaws the next segment of a continuation's frozen frames onto the stack. The runtime sets this
// hook.
extern void (*thaw_older_frames)(Address entry_fp);

// Iterates over physical frames, newest first.
class FrameWalker {
 public:
  explicit FrameWalker(const ThreadRecord& thread, FrozenFrames frozen = FrozenFrames::kThaw)
      : frozen_{frozen} {
    start_at_anchor(thread.anchor);
  }
  // Starts from a frame that is at a call, as found from a signal context, and skips frozen frames.
  FrameWalker(Address fp, Address pc) { start_at(fp, pc, nullptr); }

  bool done() const { return frame_.fp == 0; }
  const Frame& frame() const { return frame_; }
  void next();
  void finish() { frame_ = {}; }

 private:
  void start_at_anchor(Address anchor);
  void start_at(Address fp, Address pc, SavedRegisters* registers);
  void follow_link(Address callee_fp, SavedRegisters* registers);

  Frame frame_{};
  FrozenFrames frozen_ = FrozenFrames::kSkip;
};

// Iterates over Java activations, newest first: inlined ones appear, entry frames do not. A virtual
// thread's activations end where its carrier's begin (see carrier_view.h).
class ActivationWalker {
 public:
  explicit ActivationWalker(const ThreadRecord& thread) : frames_{thread} { enter_frame(); }
  explicit ActivationWalker(const FrameWalker& frames) : frames_{frames} { enter_frame(); }

  bool done() const { return frames_.done(); }
  void next() {
    if (scope_ == nullptr || scope_->caller == Scope::kOutermost) return next_frame();
    scope_ = &frame().code->scopes[scope_->caller];
  }

  Method& method() const { return scope_ != nullptr ? *scope_->method : *frame().header().method; }
  // 0 in a native method.
  Bci bci() const {
    if (scope_ != nullptr) return Bci{scope_->bci};
    return frame().kind == FrameKind::kNative ? Bci{0} : frame().header().bci();
  }
  const Frame& frame() const { return frames_.frame(); }
  const Scope* scope() const { return scope_; }  // Null unless the frame is optimized.

 private:
  void enter_frame();
  void next_frame();

  FrameWalker frames_;
  const Scope* scope_ = nullptr;
};

// Visits each slot and saved register of the frame that holds a reference, null or not.
// `-Xlog:refmaps` prints the map and the slots.
void visit_references(const Frame& frame, FunctionRef<void(Ref&)> visit);
// Appends the offset from `base` of each reference slot of a Java method's frame. Returns false if
// another frame at the same place in the same code may have other slots.
bool list_reference_slots(const Frame& frame, Address base, std::vector<int32_t>& offsets);

}  // namespace bromo
