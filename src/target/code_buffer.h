// Machine code under construction: its bytes, labels and relocations.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "base/check.h"
#include "base/function_ref.h"
#include "base/units.h"
#include "target/relocation.h"

namespace bromo {

// A position in one buffer, which may be used before it is bound. The buffer keeps no pointer to
// it, so it can live in a growing vector; bind the copy that saw every use.
class Label {
 public:
  bool is_bound() const { return offset_ != kNone; }
  bool has_pending_uses() const { return last_use_ != kNone; }
  uint32_t offset() const {
    BROMO_ASSERT(is_bound());
    return offset_;
  }

 private:
  friend class CodeBuffer;
  static constexpr uint32_t kNone = UINT32_MAX;

  uint32_t offset_ = kNone;
  uint32_t last_use_ = kNone;
};

class CodeBuffer : Immovable {
 public:
  CodeBuffer() = default;
  ~CodeBuffer();

  // Where the next byte goes, which is also the size so far.
  uint32_t offset() const { return static_cast<uint32_t>(cursor_ - start_); }
  std::span<const uint8_t> bytes() const { return {start_, cursor_}; }
  std::span<const Relocation> relocations() const { return relocations_; }

  void bind(Label& label);

  // Copies the code to where it will run, fixes it up and publishes it. Every used label is bound.
  // `constant_table` is added to each kConstantSlot field.
  void copy_to(Address destination, Address constant_table = 0) const;

  void emit8(uint8_t value) { emit_data(value); }
  void emit32(uint32_t value) { emit_data(value); }
  void emit64(uint64_t value) { emit_data(value); }
  void emit_bytes(std::span<const uint8_t> data);
  // Entries of a jump table: the label's offset in the VM's window, or its address.
  void emit_address32(Label& label);
  void emit_address64(Label& label);

  // For code that is copied elsewhere than to where it runs: its bytes, with 0 for each value that
  // a relocation embeds.
  std::vector<uint8_t> bytes_without_embedded_values() const;
  // The reverse, for a relocation of bytes that have been emitted.
  void restore_relocation(const Relocation& relocation);

 protected:
  // Makes room for one instruction, after which `put` needs no check.
  void reserve_instruction() {
    if (limit_ - cursor_ < kInstructionRoom) grow(kInstructionRoom);
  }

  template <typename T>
  void put(T value) {
    std::memcpy(cursor_, &value, sizeof value);
    cursor_ += sizeof value;
  }

  // Has the bytes at `place`, which have been put, hold the distance to the label plus `addend`.
  void use_distance(Label& label, uint32_t place, RelocationFormat format, int32_t addend = 0);
  // Records that the bytes that are put next hold the address of the label plus `addend`.
  void use_address(Label& label, RelocationFormat format, int32_t addend = 0);
  // Records that the bytes that are put next hold a value of this kind.
  void relocate(RelocationKind kind, RelocationFormat format, uint64_t target) {
    if (kind != RelocationKind::kNone) relocations_.push_back({offset(), kind, format, target});
  }

  // Visits the distances to labels that are not bound yet. One that might not reach its label can
  // be moved to another place and format.
  void for_each_pending_distance(FunctionRef<void(uint32_t& place, RelocationFormat&)> visit);
  Address address_in_buffer(uint32_t place) const { return address_of(start_) + place; }

 private:
  static constexpr ptrdiff_t kInstructionRoom = 32;

  struct LabelUse {
    uint32_t previous;  // The same label's use before this one.
    uint32_t place;
    int32_t addend;
    RelocationFormat format;
    bool is_resolved = false;
    std::optional<uint32_t> relocation;  // By index. A distance needs none.
  };

  template <typename T>
  void emit_data(T value) {
    reserve_instruction();
    put(value);
  }

  void grow(size_t room);
  void add_use(Label& label, const LabelUse& use);
  void resolve(const LabelUse& use, uint32_t label_offset);

  uint8_t* start_ = nullptr;
  uint8_t* cursor_ = nullptr;
  uint8_t* limit_ = nullptr;
  std::vector<Relocation> relocations_;
  std::vector<LabelUse> label_uses_;
  uint32_t unresolved_uses_ = 0;
};

}  // namespace bromo
