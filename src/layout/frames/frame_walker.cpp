#include "layout/frames/frame_walker.h"

#include "base/check.h"

namespace bromo {
namespace {

[[noreturn, gnu::noinline]] void reject_return_address(const Code* code, Address pc) {
  if (code == nullptr) fatal("a frame returns to {:#x}, which is not generated code", pc);
  fatal("a frame is stopped at {}+{:#x}, which has no map", code->display_name(),
        pc - code->start());
}

}  // namespace

void (*thaw_older_frames)(Address entry_fp) = nullptr;

void FrameWalker::start_at_anchor(Address anchor) {
  if (anchor == 0) {
    frame_ = {};
  } else if ((anchor & kNativeAnchor) != 0) {
    frame_ = {.kind = FrameKind::kNative, .fp = anchor & ~kNativeAnchor};
  } else {
    follow_link(anchor, &SavedRegisters::at(anchor));
  }
}

void FrameWalker::follow_link(Address callee_fp, SavedRegisters* registers) {
  const FrameLink& link = *at_address<FrameLink>(callee_fp);
  start_at(link.caller_fp, link.return_pc, registers);
  if (frame_.has_frozen_callees() && frozen_ == FrozenFrames::kThaw) [[unlikely]] {
    thaw_older_frames(frame_.fp);
    start_at(link.caller_fp, link.return_pc, registers);
  }
}

void FrameWalker::start_at(Address fp, Address pc, SavedRegisters* registers) {
  Code* code = code_at(pc);
  if (code == nullptr) reject_return_address(code, pc);
  frame_ = {.kind = FrameKind::kTemplate, .fp = fp, .pc = pc, .code = code, .registers = registers};
  switch (code->kind) {
    case CodeKind::kInterpreter:
    case CodeKind::kBaseline: return;
    case CodeKind::kEntry: frame_.kind = FrameKind::kEntry; return;
    case CodeKind::kNativeWrapper: frame_.kind = FrameKind::kNative; return;
    case CodeKind::kOptimized:
      frame_.kind = FrameKind::kOptimized;
      frame_.site = code->site_at(pc);
      if (frame_.site != nullptr) return;
      break;
    case CodeKind::kStub: break;
  }
  reject_return_address(code, pc);
}

[[gnu::flatten]] void FrameWalker::next() {
  if (frame_.kind == FrameKind::kEntry) {
    start_at_anchor(EntryFrame::at(frame_.fp).outer_anchor);
  } else {
    follow_link(frame_.fp, nullptr);
  }
}

void ActivationWalker::enter_frame() {
  while (!frames_.done() && frame().kind == FrameKind::kEntry) frames_.next();
  if (!frames_.done() && frame().enters_virtual_thread()) frames_.finish();
  scope_ = frame().site == nullptr ? nullptr : &frame().code->scopes[frame().site->scope];
}

[[gnu::flatten]] void ActivationWalker::next_frame() {
  frames_.next();
  enter_frame();
}

}  // namespace bromo
