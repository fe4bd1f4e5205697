#include "target/code_buffer.h"

#include <cstdlib>

#include "base/os/spare_memory.h"

namespace bromo {

CodeBuffer::~CodeBuffer() { std::free(start_); }

void CodeBuffer::grow(size_t room) {
  const size_t used = offset();
  const size_t capacity = 2 * used + room + kKiB;
  auto* moved = static_cast<uint8_t*>(reallocate_needed(start_, capacity, "machine code"));
  start_ = moved;
  cursor_ = moved + used;
  limit_ = moved + capacity;
}

void CodeBuffer::emit_bytes(std::span<const uint8_t> data) {
  if (data.empty()) return;
  if (static_cast<size_t>(limit_ - cursor_) < data.size()) grow(data.size());
  std::memcpy(cursor_, data.data(), data.size());
  cursor_ += data.size();
}

void CodeBuffer::emit_address32(Label& label) {
  reserve_instruction();
  put_label(label, LabelField::kAbsolute32);
}

void CodeBuffer::emit_address64(Label& label) {
  reserve_instruction();
  put_label(label, LabelField::kAbsolute64);
}

void CodeBuffer::put_label(Label& label, LabelField field, int32_t addend) {
  LabelUse use{label.last_use_, offset(), addend, field};
  const uint8_t width = field == LabelField::kRelative8    ? 1
                        : field == LabelField::kAbsolute64 ? 8
                                                           : 4;
  if (field == LabelField::kAbsolute32 || field == LabelField::kAbsolute64) {
    use.place = static_cast<uint32_t>(relocations_.size());
    relocate(RelocationKind::kLabelAddress, width, 0);
  }
  std::memset(cursor_, 0, sizeof(uint64_t));
  cursor_ += width;

  if (label.is_bound()) {
    resolve(use, label.offset_);
  } else {
    label.last_use_ = static_cast<uint32_t>(label_uses_.size());
    label_uses_.push_back(use);
    ++unresolved_uses_;
  }
}

void CodeBuffer::resolve(const LabelUse& use, uint32_t label_offset) {
  const int64_t target = int64_t{label_offset} + use.addend;
  switch (use.field) {
    case LabelField::kRelative8: {
      const int64_t distance = target - (use.place + 1);
      if (distance != static_cast<int8_t>(distance)) fatal("a short jump of {} bytes", distance);
      start_[use.place] = static_cast<uint8_t>(distance);
      break;
    }
    case LabelField::kRelative32:
      patch32(use.place, static_cast<uint32_t>(target - (use.place + 4)));
      break;
    case LabelField::kAbsolute32:
    case LabelField::kAbsolute64:
      relocations_[use.place].target = static_cast<uint64_t>(target);
      break;
  }
}

void CodeBuffer::bind(Label& label) {
  BROMO_CHECK(!label.is_bound());
  label.offset_ = offset();
  while (label.has_pending_uses()) {
    const LabelUse& use = label_uses_[label.last_use_];
    resolve(use, label.offset_);
    label.last_use_ = use.previous;
    --unresolved_uses_;
  }
}

void CodeBuffer::copy_to(Address destination, Address constant_table) const {
  if (unresolved_uses_ != 0) fatal("{} uses of labels that were never bound", unresolved_uses_);
  if (offset() != 0) std::memcpy(at_address<void>(destination), start_, offset());
  apply_relocations(destination, relocations_, constant_table);
}

}  // namespace bromo
