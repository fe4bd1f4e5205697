#include "layout/frozen_stack.h"

#include "layout/code.h"
#include "layout/frame.h"

namespace bromo {
namespace {

bool returns_to_template_frame(const FrameLink& link) {
  const CodeKind kind = code_at(link.return_pc)->kind;
  return kind == CodeKind::kInterpreter || kind == CodeKind::kBaseline;
}

}  // namespace

void FrozenStack::restore_references(FunctionRef<Ref(size_t)> element) {
  size_t index = 0;
  for (uint32_t offset = std::exchange(first_reference, 0); offset != 0;) {
    offset = std::exchange(*at_address<Ref>(address_of(this) + offset), element(index++)).bits();
  }
}

void FrozenStack::relocate(Address start, Address entry_fp, uint32_t new_outer_lock_count) {
  const uint32_t lock_shift = (new_outer_lock_count - outer_lock_count) * sizeof(LockEntry);
  for (size_t offset = anchor_offset;;) {
    FrameLink& link = *at_address<FrameLink>(frames() + offset);
    offset = link.caller_fp - origin;
    if (offset >= frame_bytes) {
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

StackCopy::StackCopy(Ref chunk, FunctionRef<Ref(Ref, size_t)> load) {
  const Ref words = load(chunk, kChunkWordsOffset);
  const Ref references = load(chunk, kChunkReferencesOffset);
  const uint64_t* first = &words.field<uint64_t>(kArrayElementsOffset);
  words_.assign(first, first + words.array_length());

  FrozenStack& stack = *at_address<FrozenStack>(address_of(words_.data()));
  stack.restore_references(
      [&](size_t index) { return load(references, kArrayElementsOffset + index * sizeof(Ref)); });
  stack.relocate(stack.frames(), 0, 0);
  thread_.state = ThreadState::kBlocked;
  thread_.anchor = stack.frames() + stack.anchor_offset;
  thread_.lock_base = stack.locks().data();
  thread_.lock_top = thread_.lock_limit = thread_.lock_base + stack.lock_count;
  thread_.awaited_object = stack.awaited_object;
  thread_.is_waiting = stack.is_waiting;
}

}  // namespace bromo
