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
  frame_.fp = fp;
  frame_.registers = registers;
  // The deepest stacks are recursions, in which frame after frame stops at the same place.
  if (pc == frame_.pc) return;
  Code* code = code_at(pc);
  const Site* site = nullptr;
  // A switch would jump through a table, which costs as much as all the rest.
  if (code != nullptr && code->kind == CodeKind::kOptimized) [[likely]] {
    frame_.kind = FrameKind::kOptimized;
    site = code->site_at(pc);
    if (site == nullptr) reject_return_address(code, pc);
  } else {
    if (code == nullptr || code->kind == CodeKind::kStub) reject_return_address(code, pc);
    frame_.kind = code->kind == CodeKind::kEntry           ? FrameKind::kEntry
                  : code->kind == CodeKind::kNativeWrapper ? FrameKind::kNative
                                                           : FrameKind::kTemplate;
  }
  frame_.pc = pc;
  frame_.code = code;
  frame_.site = site;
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
