// Machine code under construction: its bytes, labels and relocations.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "base/check.h"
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

  // Copies the code to where it will run and fixes it up. Every used label must be bound.
  // `constant_table` is added to each kConstantSlot field.
  void copy_to(Address destination, Address constant_table = 0) const;

  void emit8(uint8_t value) { emit_data(value); }
  void emit32(uint32_t value) { emit_data(value); }
  void emit64(uint64_t value) { emit_data(value); }
  void emit_bytes(std::span<const uint8_t> data);
  // Entries of a jump table: the label's offset in the VM's window, or its address.
  void emit_address32(Label& label);
  void emit_address64(Label& label);

  // Overwrites a field that was emitted earlier, such as a frame size.
  void patch32(uint32_t field_offset, uint32_t value) {
    std::memcpy(start_ + field_offset, &value, sizeof value);
  }

 protected:
  enum class LabelField : uint8_t { kRelative8, kRelative32, kAbsolute32, kAbsolute64 };

  // Makes room for one instruction, after which `put` needs no check.
  void reserve_instruction() {
    if (limit_ - cursor_ < kInstructionRoom) grow(kInstructionRoom);
  }

  template <typename T>
  void put(T value) {
    std::memcpy(cursor_, &value, sizeof value);
    cursor_ += sizeof value;
  }

  // A field for the label's position plus `addend`. A relative one counts from the field's end.
  void put_label(Label& label, LabelField field, int32_t addend = 0);

  // Records that the next `width` bytes are of this kind.
  void relocate(RelocationKind kind, uint8_t width, uint64_t target) {
    if (kind != RelocationKind::kNone) relocations_.push_back({offset(), kind, width, target});
  }

 private:
  static constexpr ptrdiff_t kInstructionRoom = 32;

  struct LabelUse {
    uint32_t previous;  // The same label's use before this one.
    uint32_t place;     // The field's offset if it is relative, else its relocation's index.
    int32_t addend;
    LabelField field;
  };

  template <typename T>
  void emit_data(T value) {
    reserve_instruction();
    put(value);
  }

  void grow(size_t room);
  void resolve(const LabelUse& use, uint32_t label_offset);

  uint8_t* start_ = nullptr;
  uint8_t* cursor_ = nullptr;
  uint8_t* limit_ = nullptr;
  std::vector<Relocation> relocations_;
  std::vector<LabelUse> label_uses_;
  uint32_t unresolved_uses_ = 0;
};

// Fixes up code that has just been copied to `code`. Each instruction set implements it.
void apply_relocations(Address code, std::span<const Relocation> relocations,
                       Address constant_table);

}  // namespace bromo
