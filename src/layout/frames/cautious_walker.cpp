// FrameWalker does the walking. Each link is checked here before FrameWalker may follow it.
#include "layout/frames/cautious_walker.h"

#include <algorithm>
#include <cstring>

#include "layout/metadata/vm_descriptor.h"

namespace bromo {
namespace {

// Returns the code at `pc` if it has frames of its own, and so can be returned to; else null.
const Code* framed_code_at(Address pc) {
  const Code* code = code_at(pc);
  const bool is_framed = code != nullptr && code->kind != CodeKind::kStub &&
                         pc - code->start() < code->instructions.size();
  return is_framed ? code : nullptr;
}

bool is_return_address(Address pc) { return framed_code_at(pc) != nullptr && follows_call(pc); }

bool returns_from_java(Address return_pc) {
  const Code& code = *code_at(return_pc);
  return follows_java_call(return_pc) ||
         std::ranges::binary_search(code.direct_calls, return_pc - code.start(), {},
                                    &DirectCallSite::pc_offset);
}

bool is_in(Space space, Address space_start, Address start, size_t bytes) {
  const size_t limit = load_acquire(vm_descriptor().committed_bytes[raw(space)]);
  return start - space_start < limit && bytes <= limit - (start - space_start);
}

template <typename T>
bool is_metadata(const T* start, size_t trailing_bytes = 0) {
  return is_in(Space::kMetadata, address_space.metadata_space, address_of(start),
               sizeof(T) + trailing_bytes);
}

bool is_method(const Method* method) {
  return address_of(method) % alignof(Method) == 0 && is_metadata(method) &&
         is_in(Space::kClasses, address_space.class_space, address_of(method->holder.get()),
               sizeof(Class)) &&
         is_metadata(method->name.get()) && is_metadata(method->descriptor.get(), 1) &&
         method->descriptor->c_str()[0] == '(';
}

const Scope* scope_near(const Code& code, Address pc) {
  const Address offset = pc - code.start();
  const Origin* after =
      std::partition_point(code.origins.begin(), code.origins.end(),
                           [&](const Origin& each) { return each.pc_offset <= offset; });
  return after == code.origins.begin() ? nullptr : &code.scopes[after[-1].scope];
}

bool visit_scopes(const Code& code, const Scope* scope, const Frame* frame,
                  FunctionRef<bool(const Activation&)> visit) {
  while (visit({{scope->method, Bci{scope->bci}}, CodeKind::kOptimized, scope, frame})) {
    if (scope->caller == Scope::kOutermost) return true;
    scope = &code.scopes[scope->caller];
  }
  return false;
}

bool visit_frame(const Frame& frame, FunctionRef<bool(const Activation&)> visit) {
  switch (frame.kind) {
    case FrameKind::kEntry: return true;
    case FrameKind::kNative:
      return visit({{frame.header().method, Bci{0}}, CodeKind::kNativeWrapper, nullptr, &frame});
    case FrameKind::kTemplate:
      return visit(
          {{frame.header().method, frame.header().bci()}, frame.code->kind, nullptr, &frame});
    case FrameKind::kOptimized:
      return visit_scopes(*frame.code, &frame.code->scopes[frame.site->scope], &frame, visit);
  }
  return false;
}

}  // namespace

CautiousWalker::CautiousWalker(StackWindow stack, Address anchor, const StackRegisters* registers)
    : stack_{stack}, anchor_{anchor} {
  if (anchor == 0 && registers != nullptr) find_newest_frame(*registers);
}

// --- The newest frame

void CautiousWalker::find_newest_frame(const StackRegisters& registers) {
  const auto& [pc, sp, fp, link] = registers;
  const Code* code = framed_code_at(pc);
  if (code == nullptr) return skip_helpers(registers);

  const bool adopts_frame = code->kind == CodeKind::kOptimized && code->osr_bci != kNotOsr;
  const FrameStage stage = is_returning(pc) ? FrameStage::kAbsent
                           : adopts_frame   ? FrameStage::kBuilt
                                            : stage_after_entry(code->instructions.span(), pc);
  if (stage == FrameStage::kBuilt) return interrupt_frame(pc, fp);

  interrupted_pc_ = pc;
  if (stage == FrameStage::kAbsent && link) {
    unmapped_end_ = sp;
    first_link_ = {fp, *link};
    return;
  }
  const Address return_slot = stage == FrameStage::kLinkPushed ? sp + kSlotBytes : sp;
  unmapped_end_ = return_slot;
  is_broken_ = !stack_.holds(return_slot, kSlotBytes);
  if (!is_broken_) first_link_ = {fp, at<Address>(return_slot)};
}

// Finds the newest Java frame of a thread that is in a stub or a C function, which may or may not
// keep a frame link.
void CautiousWalker::skip_helpers(const StackRegisters& registers) {
  Address low = registers.sp;
  for (Address fp = registers.fp; fp >= low && stack_.holds(fp, sizeof(FrameLink));) {
    const FrameLink link = at<FrameLink>(fp);
    if (framed_code_at(link.return_pc) == nullptr) {
      low = fp + sizeof(FrameLink);
      fp = link.caller_fp;
      continue;
    }
    if (!returns_from_java(link.return_pc)) return interrupt_frame(link.return_pc, link.caller_fp);

    // `fp` belongs to a Java frame, whose callee has left only a return address. That is in the
    // link register until the callee makes a call of its own.
    if (registers.link && is_return_address(*registers.link))
      return interrupt_frame(*registers.link, fp);
    for (Address slot = low; slot < fp && stack_.holds(slot, kSlotBytes); slot += kSlotBytes) {
      const Address pc = at<Address>(slot);
      if (is_return_address(pc)) return interrupt_frame(pc, fp);
    }
    return interrupt_frame(0, fp);
  }
  // Without an anchor, a thread in C++ has no Java frames.
  is_broken_ = code_at(registers.pc) != nullptr;
}

void CautiousWalker::interrupt_frame(Address pc, Address fp) {
  is_broken_ = !stack_.holds(fp, sizeof(FrameLink));
  if (is_broken_) return;
  unmapped_end_ = fp;
  if (const Code* code = framed_code_at(pc); code != nullptr && code->kind == CodeKind::kEntry) {
    first_link_ = {fp, pc};
    return;
  }
  interrupted_pc_ = pc;
  interrupted_fp_ = fp;
  first_link_ = at<FrameLink>(fp);
}

bool CautiousWalker::visit_interrupted(FunctionRef<bool(const Activation&)> visit) const {
  const Code* code = framed_code_at(interrupted_pc_);
  if (code == nullptr) return true;
  if (code->kind == CodeKind::kOptimized) {
    const Scope* scope = scope_near(*code, interrupted_pc_);
    if (scope != nullptr) return visit_scopes(*code, scope, nullptr, visit);
  }
  TraceEntry place{code->method, Bci{0}};
  const bool is_template =
      code->kind == CodeKind::kInterpreter || code->kind == CodeKind::kBaseline;
  if (is_template && has_sound_header(interrupted_fp_, false)) {
    // The position is the last one that the frame has stored.
    const TemplateFrame& header = TemplateFrame::at(interrupted_fp_ + stack_.shift);
    if (place.method == nullptr) place.method = header.method;
    if (header.method == place.method && has_sound_header(interrupted_fp_, true)) {
      place.bci = header.bci();
    }
  }
  return place.method == nullptr || visit({place, code->kind, nullptr, nullptr});
}

// --- The frames that are at a call

bool CautiousWalker::has_sound_header(Address fp, bool has_position) const {
  if (!stack_.holds(fp - sizeof(TemplateFrame), sizeof(TemplateFrame))) return false;
  const TemplateFrame& header = TemplateFrame::at(fp + stack_.shift);
  return is_method(header.method) &&
         (!has_position || header.bci() < header.method->bytecode_length);
}

bool CautiousWalker::is_sound(FrameLink link, Address callee_fp) const {
  const Code* code = framed_code_at(link.return_pc);
  const Address fp = link.caller_fp;
  if (code == nullptr || fp <= callee_fp || !stack_.holds(fp, sizeof(FrameLink))) return false;
  switch (code->kind) {
    case CodeKind::kEntry: return stack_.holds(fp - sizeof(EntryFrame), sizeof(EntryFrame));
    case CodeKind::kOptimized:
      return code->site_at(link.return_pc) != nullptr && stack_.holds(fp - code->frame_bytes, 0);
    default: return has_sound_header(fp, code->kind != CodeKind::kNativeWrapper);
  }
}

bool CautiousWalker::follow_link(Address fp) {
  FrameLink& link = at<FrameLink>(fp);
  if (link.caller_fp == 0)
    return framed_code_at(link.return_pc) != nullptr;  // A frozen stack ends.
  if (!is_sound(link, fp)) return false;
  if (stack_.shift != 0) link.caller_fp += stack_.shift;
  return true;
}

bool CautiousWalker::follow_anchor(Address& anchor, Address callee_fp) {
  if (anchor == 0) return true;
  const Address fp = anchor & ~kNativeAnchor;
  if (fp <= callee_fp || !stack_.holds(fp, sizeof(FrameLink))) return false;
  const bool can_follow = (anchor & kNativeAnchor) != 0
                              ? has_sound_header(fp, false)
                              : stack_.holds(fp - sizeof(SavedRegisters), 0) && follow_link(fp);
  if (can_follow && stack_.shift != 0) anchor += stack_.shift;
  return can_follow;
}

// --- The frozen frames of a running continuation

// Thaws frozen frames into the stack's copy, if the link at `callee_fp` stands in for any.
void CautiousWalker::thaw_into_copy(Address callee_fp, Resolver resolve) {
  if (stack_.shift == 0 || !stack_.holds(callee_fp, sizeof(FrameLink))) return;
  const FrameLink link = at<FrameLink>(callee_fp);
  if (!is_sound(link, callee_fp) ||
      !stack_.holds(ContinuationEntry::end_of_frames(link.caller_fp), 0)) {
    return;
  }
  const Frame entry = FrameWalker{link.caller_fp + stack_.shift, link.return_pc}.frame();
  if (!entry.has_frozen_callees()) return;
  const Ref chunk = resolve(std::exchange(ContinuationEntry::at(entry.fp).chunk, Ref{}));
  if (chunk.is_null()) return;
  const ChunkContents contents = ChunkContents::of(chunk, resolve);
  contents.for_each_segment([&](const FrozenSegment& segment) {
    const Address start = segment.start_below(link.caller_fp);
    if (start < callee_fp || !stack_.holds(start, segment.frame_bytes)) return false;
    segment.copy_frames(address_of(&at<char>(start)), link.caller_fp,
                        entry.header().lock_mark / sizeof(LockEntry),
                        contents.element_reader(resolve));
    return true;
  });
}

// Returns false if the walk is over.
bool CautiousWalker::visit_frozen(Ref chunk, Resolver resolve,
                                  FunctionRef<bool(const Activation&)> visit) {
  const auto without_frame = [&](const Activation& each) {
    return visit({each.place, each.tier, each.scope, nullptr});
  };
  bool goes_on = true;
  const auto visit_segment = [&](const FrozenSegment& segment) {
    const StackWindow window{segment.origin, segment.origin + segment.frame_bytes,
                             segment.frames() - segment.origin};
    const CautiousWalker part{window, 0, nullptr};
    for (Address fp = window.low + segment.anchor_offset;
         goes_on && fp + sizeof(FrameLink) < window.high;) {
      const FrameLink link = part.at<FrameLink>(fp);
      is_broken_ = !part.is_sound(link, fp);
      fp = link.caller_fp;
      goes_on = !is_broken_ &&
                visit_frame(FrameWalker{fp + window.shift, link.return_pc}.frame(), without_frame);
    }
    return goes_on;
  };
  if (chunk.is_null() || !ChunkContents::of(chunk, resolve).for_each_segment(visit_segment))
    is_broken_ = true;
  return goes_on && !is_broken_;
}

// --- The walk

void CautiousWalker::for_each_activation(Resolver resolve,
                                         FunctionRef<bool(const Activation&)> visit) {
  if (is_broken_ || (anchor_ == 0 && !is_between_safepoints()) || !visit_interrupted(visit)) return;
  if (anchor_ == 0 && interrupted_fp_ != 0) {
    thaw_into_copy(interrupted_fp_, resolve);
    first_link_ = at<FrameLink>(interrupted_fp_);
  } else if (anchor_ != 0 && (anchor_ & kNativeAnchor) == 0) {
    thaw_into_copy(anchor_, resolve);
  }
  is_broken_ = anchor_ != 0 ? !follow_anchor(anchor_, 0) : !is_sound(first_link_, interrupted_fp_);
  if (is_broken_) return;

  FrameWalker frames =
      anchor_ != 0 ? FrameWalker{ThreadRecord{.anchor = anchor_}, FrozenFrames::kSkip}
                   : FrameWalker{first_link_.caller_fp + stack_.shift, first_link_.return_pc};
  for (; !frames.done(); frames.next()) {
    const Address fp = frames.frame().fp;
    if (stack_.holds(ContinuationEntry::end_of_frames(fp - stack_.shift), 0) &&
        frames.frame().has_frozen_callees() &&
        !visit_frozen(resolve(ContinuationEntry::at(fp).chunk), resolve, visit)) {
      return;
    }
    if (!visit_frame(frames.frame(), visit)) return;
    if (frames.frame().kind == FrameKind::kEntry) {
      is_broken_ = !follow_anchor(EntryFrame::at(fp).outer_anchor, fp - stack_.shift);
    } else {
      thaw_into_copy(fp - stack_.shift, resolve);
      is_broken_ = !follow_link(fp - stack_.shift);
    }
    if (is_broken_) return;
  }
}

}  // namespace bromo
