#include "layout/frames/frozen_stack.h"

#include <cstring>

#include "layout/code/code.h"

namespace bromo {
namespace {

bool returns_to_template_frame(const FrameLink& link) {
  const CodeKind kind = code_at(link.return_pc)->kind;
  return kind == CodeKind::kInterpreter || kind == CodeKind::kBaseline;
}

}  // namespace

void FrozenSegment::relocate(Address entry_fp, uint32_t new_outer_lock_count) {
  const Address start = start_below(entry_fp);
  const uint32_t lock_shift = (new_outer_lock_count - outer_lock_count) * sizeof(LockEntry);
  if (start == origin && lock_shift == 0) return;
  for (size_t offset = anchor_offset;;) {
    FrameLink& link = *at_address<FrameLink>(frames() + offset);
    const size_t callee_offset = std::exchange(offset, link.caller_fp - origin);
    if (offset >= frame_bytes || offset <= callee_offset) {
      link.caller_fp = entry_fp;
      break;
    }
    link.caller_fp = start + offset;
    if (lock_shift != 0 && returns_to_template_frame(link)) {
      uint32_t& mark = TemplateFrame::at(frames() + offset).lock_mark;
      if (mark != TemplateFrame::kNoLocks) mark += lock_shift;
    }
  }
  origin = start;
  outer_lock_count = new_outer_lock_count;
}

bool for_each_segment(Ref chunk, Resolver resolve, FunctionRef<bool(const FrozenSegment&)> visit) {
  const Ref words = resolve(chunk.field<Ref>(kChunkWordsOffset));
  if (words.is_null()) return false;
  FrozenStack& stack = FrozenStack::in(words);
  size_t end = words.array_length() * sizeof(uint64_t);
  for (uint32_t offset = stack.newest; offset != 0;) {
    if (offset + sizeof(FrozenSegment) > end) return false;
    const FrozenSegment& segment = stack.segment_at(offset);
    if (offset + FrozenSegment::size_of(segment.lock_count, segment.frame_bytes) > end)
      return false;
    if (!visit(segment)) break;
    end = std::exchange(offset, segment.older);
  }
  return true;
}

SegmentCopy::SegmentCopy(Ref chunk, Resolver resolve, const FrozenSegment& original,
                         Address entry_fp, uint32_t outer_lock_count)
    : words_(at_address<uint64_t>(address_of(&original)),
             at_address<uint64_t>(original.frames() + original.frame_bytes)) {
  const Ref references = resolve(chunk.field<Ref>(kChunkReferencesOffset));
  (*this)->restore_references([&](size_t index) {
    return resolve(references.field<Ref>(kArrayElementsOffset + index * sizeof(Ref)));
  });
  (*this)->relocate(entry_fp, outer_lock_count);
}

StackCopy::StackCopy(Ref chunk, Resolver resolve) {
  Address entry_fp = 0;
  for_each_segment(chunk, resolve, [&](const FrozenSegment& original) {
    const bool is_newest = entry_fp == 0;
    if (is_newest) {
      frames_.resize((size_t{original.frame_bytes} + original.gap_bytes) / sizeof(uint64_t));
      entry_fp = address_of(std::to_address(frames_.end())) + ContinuationEntry::kFrameBytes;
    }
    SegmentCopy segment{chunk, resolve, original, entry_fp, 0};
    std::memcpy(at_address<void>(segment->origin), at_address<void>(segment->frames()),
                segment->frame_bytes);
    if (is_newest) {
      locks_.assign(segment->locks().begin(), segment->locks().end());
      thread_.anchor = segment->origin + segment->anchor_offset;
      thread_.awaited_object = segment->awaited_object;
    }
    return true;
  });
  if (entry_fp == 0) return;
  at_address<FrameLink>(ContinuationEntry::end_of_frames(entry_fp))[-1].caller_fp = 0;
  thread_.state = ThreadState::kBlocked;
  thread_.lock_base = locks_.data();
  thread_.lock_top = thread_.lock_limit = locks_.data() + locks_.size();
  thread_.is_waiting = FrozenStack::in(resolve(chunk.field<Ref>(kChunkWordsOffset))).is_waiting;
}

}  // namespace bromo
