// What machine operations work on: sizes, immediates and memory addresses.
#pragma once

#include <concepts>
#include <cstdint>

#include "base/check.h"
#include "base/window.h"
#include "target/abi.h"
#include "target/relocation.h"

namespace bromo {

class Label;

// The values of both are the log2 of a byte count, so `Size{size_log2(kind)}` works with a cast.
enum class Size : uint8_t { k8, k16, k32, k64 };
enum class Scale : uint8_t { k1, k2, k4, k8 };
enum class Precision : uint8_t { kSingle, kDouble };

constexpr bool fits_int8(int64_t value) { return value == static_cast<int8_t>(value); }
constexpr bool fits_int32(int64_t value) { return value == static_cast<int32_t>(value); }
constexpr bool fits_uint32(int64_t value) { return value == static_cast<uint32_t>(value); }

// How far a forward jump may go; a backward jump always takes its shortest form. kShort is for a
// label that a few operations separate from the jump: binding it out of reach stops the VM.
enum class Distance : uint8_t { kFar, kShort };

// Any integer converts to it. One with a relocation always gets a field of at least 32 bits.
struct Immediate {
  constexpr Immediate(int64_t number, RelocationKind kind = RelocationKind::kNone)
      : value{number}, relocation{kind} {}

  // The link to it.
  static Immediate metadata(Address address) {
    return {window_offset(address), RelocationKind::kMetadata};
  }
  static Immediate metadata(const void* pointer) { return metadata(address_of(pointer)); }
  static constexpr Immediate class_id(uint32_t bits) { return {bits, RelocationKind::kClassId}; }
  // 64 bits wide, so only a move or a call takes it.
  template <typename Function>
  static Immediate runtime_function(Function* function) {
    return {static_cast<int64_t>(address_of(function)), RelocationKind::kRuntimeFunction};
  }

  int64_t value;
  RelocationKind relocation;
};

// Every target takes every form, in as many instructions as it needs.
struct Memory {
  // [base + displacement]
  constexpr explicit Memory(Register base_register, int32_t offset = 0)
      : displacement{offset}, base{base_register} {}
  // [base + index * scale + displacement]. Either register may be kNoRegister.
  constexpr Memory(Register base_register, Register index_register, Scale index_scale,
                   int32_t offset = 0)
      : displacement{offset}, base{base_register}, index{index_register}, scale{index_scale} {}

  // [index * scale + displacement]
  static constexpr Memory scaled(Register index, Scale scale, int32_t displacement = 0) {
    return {kNoRegister, index, scale, displacement};
  }
  // The same, as an offset in the VM's window.
  static Memory in_window(Register index, Scale scale, int32_t displacement = 0) {
    return {window_register(), index, scale, displacement};
  }
  // [where the link leads + displacement]
  static Memory linked(Register link, int32_t displacement = 0) {
    return {link, window_register(), Scale::k1, displacement};
  }
  // [address], of metadata.
  static Memory absolute(Address address) {
    const auto offset = static_cast<int32_t>(window_offset(address));
    return Memory{window_register(), offset}.relocated(RelocationKind::kMetadata);
  }
  // The byte at this offset of the constant table that `copy_to` is given.
  static Memory constant_slot(int32_t byte_offset) {
    return Memory{window_register(), byte_offset}.relocated(RelocationKind::kConstantSlot);
  }
  // [the label + displacement]
  static constexpr Memory at(Label& label, int32_t displacement = 0) {
    Memory memory{kNoRegister, displacement};
    memory.label = &label;
    return memory;
  }
  // [the label's absolute address + index * scale]
  static Memory table(Label& label, Register index, Scale scale) {
    Memory memory = in_window(index, scale);
    memory.label = &label;
    return memory;
  }

  constexpr Memory plus(int32_t bytes) const {
    Memory moved = *this;
    moved.displacement += bytes;
    return moved;
  }
  // Marks the displacement as an embedded address.
  constexpr Memory relocated(RelocationKind kind) const {
    Memory marked = *this;
    marked.relocation = kind;
    return marked;
  }
  // Such memory keeps no value: no target need have a red zone.
  constexpr bool is_below_stack() const {
    return base == kStackPointer && index == kNoRegister && displacement < 0;
  }
  constexpr bool uses(Register reg) const { return base == reg || index == reg; }

  Label* label = nullptr;
  int32_t displacement;
  Register base;
  Register index = kNoRegister;
  Scale scale : 2 = Scale::k1;
  bool is_direct : 1 = false;  // Only inside an `AnyOperand`: `base` is the operand itself.
  RelocationKind relocation = RelocationKind::kNone;
};

// Memory, or a register of either kind.
class AnyOperand {
 public:
  constexpr AnyOperand(Memory memory) : memory_{memory} {}
  constexpr AnyOperand(Register reg) : memory_{reg} { memory_.is_direct = true; }
  constexpr AnyOperand(FloatRegister reg) : AnyOperand{static_cast<Register>(reg)} {}

  constexpr bool is_register() const { return memory_.is_direct; }
  constexpr uint8_t register_number() const { return raw(memory_.base); }
  constexpr const Memory& memory() const { return memory_; }

 private:
  Memory memory_;
};

template <typename Kind>
class RegisterOrMemory : public AnyOperand {
 public:
  constexpr RegisterOrMemory(Memory memory) : AnyOperand{memory} {}
  constexpr RegisterOrMemory(Kind reg) : AnyOperand{reg} {}

  constexpr Kind reg() const { return static_cast<Kind>(register_number()); }
  constexpr bool is(Kind other) const { return is_register() && reg() == other; }
};

using Operand = RegisterOrMemory<Register>;
using FloatOperand = RegisterOrMemory<FloatRegister>;

// A register, memory or an immediate.
class Source {
 public:
  constexpr Source(Register reg) : operand_{reg} {}
  constexpr Source(Memory memory) : operand_{memory} {}
  constexpr Source(Operand operand) : operand_{operand} {}
  constexpr Source(Immediate value) : immediate_{value}, is_immediate_{true} {}
  constexpr Source(std::convertible_to<int64_t> auto number)
      : Source{Immediate{static_cast<int64_t>(number)}} {}

  constexpr bool is_immediate() const { return is_immediate_; }
  constexpr bool is_register() const { return !is_immediate_ && operand_.is_register(); }
  constexpr bool is(Register other) const { return is_register() && reg() == other; }
  constexpr bool is_zero() const {
    return is_immediate_ && immediate_.value == 0 && immediate_.relocation == RelocationKind::kNone;
  }
  constexpr bool uses(Register other) const {
    return !is_immediate_ && operand_.memory().uses(other);
  }

  constexpr Immediate immediate() const { return immediate_; }
  constexpr Operand operand() const { return operand_; }
  constexpr Register reg() const { return operand_.reg(); }

 private:
  union {
    Operand operand_;
    Immediate immediate_;
  };
  bool is_immediate_ = false;
};

}  // namespace bromo
