#include "target/code_buffer.h"

#include <cstdlib>

#include "base/os/spare_memory.h"
#include "target/code_patching.h"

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
  use_address(label, RelocationFormat::kWindowOffset32);
  emit32(0);
}

void CodeBuffer::emit_address64(Label& label) {
  use_address(label, RelocationFormat::kWord64);
  emit64(0);
}

// --- Labels

void CodeBuffer::use_distance(Label& label, uint32_t place, RelocationFormat format,
                              int32_t addend) {
  add_use(label, {label.last_use_, place, addend, format});
}

void CodeBuffer::use_address(Label& label, RelocationFormat format, int32_t addend) {
  const auto relocation = static_cast<uint32_t>(relocations_.size());
  relocate(RelocationKind::kLabelAddress, format, 0);
  add_use(label, {label.last_use_, offset(), addend, format, false, relocation});
}

void CodeBuffer::add_use(Label& label, const LabelUse& use) {
  if (label.is_bound()) return resolve(use, label.offset_);
  label.last_use_ = static_cast<uint32_t>(label_uses_.size());
  label_uses_.push_back(use);
  ++unresolved_uses_;
}

// A distance within the code is the same in this buffer as where the code will run.
void CodeBuffer::resolve(const LabelUse& use, uint32_t label_offset) {
  const auto target = static_cast<uint64_t>(int64_t{label_offset} + use.addend);
  if (use.relocation) {
    relocations_[*use.relocation].target = target;
  } else {
    write_relocation(address_in_buffer(use.place), use.format, address_of(start_) + target);
  }
}

void CodeBuffer::bind(Label& label) {
  BROMO_CHECK(!label.is_bound());
  label.offset_ = offset();
  while (label.has_pending_uses()) {
    LabelUse& use = label_uses_[label.last_use_];
    resolve(use, label.offset_);
    use.is_resolved = true;
    label.last_use_ = use.previous;
    --unresolved_uses_;
  }
}

void CodeBuffer::for_each_pending_distance(
    FunctionRef<void(uint32_t& place, RelocationFormat&)> visit) {
  for (LabelUse& use : label_uses_) {
    if (!use.is_resolved && !use.relocation) visit(use.place, use.format);
  }
}

// --- Relocations

std::vector<uint8_t> CodeBuffer::bytes_without_embedded_values() const {
  std::vector<uint8_t> copy(start_, cursor_);
  for (const auto& [offset, kind, format, target] : relocations_) {
    if (depends_on_placement(kind)) continue;
    const Address place = address_of(&copy[offset]);
    BROMO_ASSERT(read_relocation(place, format) == target);
    write_relocation(place, format, 0);
  }
  return copy;
}

void CodeBuffer::restore_relocation(const Relocation& relocation) {
  relocations_.push_back(relocation);
  if (depends_on_placement(relocation.kind)) return;
  write_relocation(address_of(start_) + relocation.offset, relocation.format, relocation.target);
}

void CodeBuffer::copy_to(Address destination, Address constant_table) const {
  if (unresolved_uses_ != 0) fatal("{} uses of labels that were never bound", unresolved_uses_);
  if (offset() != 0) std::memcpy(at_address<void>(destination), start_, offset());
  for (const Relocation& relocation : relocations_) {
    if (!depends_on_placement(relocation.kind)) continue;
    const Address base = relocation.kind == RelocationKind::kLabelAddress   ? destination
                         : relocation.kind == RelocationKind::kConstantSlot ? constant_table
                                                                            : 0;
    write_relocation(destination + relocation.offset, relocation.format, base + relocation.target);
  }
  publish_code(destination, offset());
}

}  // namespace bromo
