#include "layout/frames/frozen_stack.h"

#include "layout/code/code.h"

namespace bromo {
namespace {

bool returns_to_template_frame(const FrameLink& link) {
  const CodeKind kind = code_at(link.return_pc)->kind;
  return kind == CodeKind::kInterpreter || kind == CodeKind::kBaseline;
}

template <typename Element>
std::span<const Element> elements_of(Ref array) {
  if (array.is_null()) return {};
  return {&array.field<Element>(kArrayElementsOffset), static_cast<size_t>(array.array_length())};
}

const FrozenStack& stack_in(const ChunkContents& contents) {
  return *at_address<FrozenStack>(address_of(contents.words.data()));
}

}  // namespace

void FrozenSegment::relocate(Address image, Address entry_fp, uint32_t new_outer_lock_count) const {
  const Address start = start_below(entry_fp);
  const uint32_t lock_shift = (new_outer_lock_count - outer_lock_count) * sizeof(LockEntry);
  for (size_t offset = anchor_offset;;) {
    FrameLink& link = *at_address<FrameLink>(image + offset);
    const size_t callee_offset = std::exchange(offset, link.caller_fp - origin);
    if (offset >= frame_bytes || offset <= callee_offset) {
      link.caller_fp = entry_fp;
      return;
    }
    link.caller_fp = start + offset;
    if (lock_shift != 0 && returns_to_template_frame(link)) {
      uint32_t& mark = TemplateFrame::at(image + offset).lock_mark;
      if (mark != TemplateFrame::kNoLocks) mark += lock_shift;
    }
  }
}

ChunkContents ChunkContents::of(Ref chunk, Resolver resolve) {
  const auto array_at = [&](uint32_t offset) {
    return resolve(load_acquire(chunk.field<Ref>(offset)));
  };
  return {elements_of<uint64_t>(array_at(kChunkWordsOffset)),
          elements_of<Ref>(array_at(kChunkReferencesOffset))};
}

bool ChunkContents::for_each_segment(FunctionRef<bool(const FrozenSegment&)> visit) const {
  size_t end = words.size_bytes();
  if (end < sizeof(FrozenStack)) return false;
  const FrozenStack& stack = stack_in(*this);
  for (uint32_t offset = stack.newest; offset != 0;) {
    if (offset + sizeof(FrozenSegment) > end) return false;
    const FrozenSegment& segment = stack.segment_at(offset);
    if (offset + FrozenSegment::size_of(segment.lock_count, segment.frame_bytes) > end ||
        size_t{segment.first_element} + segment.lock_count > segment.end_element ||
        segment.older_lock_count > segment.first_element ||
        segment.end_element > references.size()) {
      return false;
    }
    if (!visit(segment)) break;
    end = std::exchange(offset, segment.older);
  }
  return true;
}

std::vector<LockEntry> ChunkContents::locks(Resolver resolve) const {
  std::vector<LockEntry> all;
  for_each_segment([&](const FrozenSegment& segment) {
    all.resize(std::max<size_t>(all.size(), segment.older_lock_count + segment.lock_count));
    segment.copy_locks(all.data(), element_reader(resolve));
    return segment.older_lock_count != 0;
  });
  return all;
}

StackCopy::StackCopy(const ChunkContents& contents, Resolver resolve)
    : locks_{contents.locks(resolve)} {
  const auto element = contents.element_reader(resolve);
  Address entry_fp = 0;
  contents.for_each_segment([&](const FrozenSegment& segment) {
    if (entry_fp == 0) {
      frames_.resize((size_t{segment.frame_bytes} + segment.gap_bytes) / sizeof(uint64_t));
      entry_fp = address_of(std::to_address(frames_.end())) + ContinuationEntry::kFrameBytes;
      thread_.anchor = segment.start_below(entry_fp) + segment.anchor_offset;
      thread_.is_waiting = stack_in(contents).is_waiting != 0;
      if (stack_in(contents).waiter != nullptr && segment.end_element != 0)
        thread_.awaited_object = element(segment.end_element - 1);
    }
    segment.copy_frames(segment.start_below(entry_fp), entry_fp, 0, element);
    return true;
  });
  if (entry_fp == 0) return;
  at_address<FrameLink>(ContinuationEntry::end_of_frames(entry_fp))[-1].caller_fp = 0;
  thread_.state = ThreadState::kBlocked;
  thread_.lock_base = locks_.data();
  thread_.lock_top = thread_.lock_limit = locks_.data() + locks_.size();
}

}  // namespace bromo
