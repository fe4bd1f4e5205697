// What x86-64 instructions operate on: sizes, immediates and memory addresses.
#pragma once

#include <cstdint>

#include "base/check.h"
#include "base/units.h"
#include "target/relocation.h"
#include "target/x64/registers.h"

namespace bromo {
class Label;
}

namespace bromo::x64 {

// The values of both are the log2 of a byte count, so `Size{size_log2(kind)}` works with a cast.
enum class Size : uint8_t { k8, k16, k32, k64 };
enum class Scale : uint8_t { k1, k2, k4, k8 };
enum class Precision : uint8_t { kSingle, kDouble };

constexpr bool fits_int8(int64_t value) { return value == static_cast<int8_t>(value); }
constexpr bool fits_int32(int64_t value) { return value == static_cast<int32_t>(value); }
constexpr bool fits_uint32(int64_t value) { return value == static_cast<uint32_t>(value); }

// Any integer converts to it. One with a relocation always gets a field of at least 32 bits.
struct Immediate {
  constexpr Immediate(int64_t number, RelocationKind kind = RelocationKind::kNone)
      : value{number}, relocation{kind} {}

  static Immediate metadata(Address address) {
    return {static_cast<int64_t>(address), RelocationKind::kMetadata};
  }
  static Immediate metadata(const void* pointer) { return metadata(address_of(pointer)); }
  static constexpr Immediate class_id(uint32_t bits) { return {bits, RelocationKind::kClassId}; }
  // 64 bits wide, so only `mov` to a register takes it.
  template <typename Function>
  static Immediate runtime_function(Function* function) {
    return {static_cast<int64_t>(address_of(function)), RelocationKind::kRuntimeFunction};
  }

  int64_t value;
  RelocationKind relocation;
};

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
  // [address], below 2 GB.
  static Memory absolute(Address address, RelocationKind kind = RelocationKind::kMetadata) {
    BROMO_ASSERT(address <= INT32_MAX);
    return Memory{kNoRegister, static_cast<int32_t>(address)}.relocated(kind);
  }
  // The byte at this offset of the constant table that `copy_to` is given.
  static constexpr Memory constant_slot(int32_t byte_offset) {
    return Memory{kNoRegister, byte_offset}.relocated(RelocationKind::kConstantSlot);
  }
  // [rip + distance to the label]
  static constexpr Memory at(Label& label, int32_t displacement = 0) {
    Memory memory{kNoRegister, displacement};
    memory.label = &label;
    return memory;
  }
  // [the label's absolute address + index * scale]
  static constexpr Memory table(Label& label, Register index, Scale scale) {
    Memory memory = scaled(index, scale);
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
  constexpr bool uses(Register reg) const { return base == reg || index == reg; }

  Label* label = nullptr;
  int32_t displacement;
  Register base;
  Register index = kNoRegister;
  Scale scale : 2 = Scale::k1;
  bool is_direct : 1 = false;  // Only inside an `AnyOperand`: `base` is the operand itself.
  RelocationKind relocation = RelocationKind::kNone;
};

// What the r/m field of an instruction names: memory, or a register of either kind.
class AnyOperand {
 public:
  constexpr AnyOperand(Memory memory) : memory_{memory} {}
  constexpr AnyOperand(Register reg) : memory_{reg} { memory_.is_direct = true; }
  constexpr AnyOperand(XmmRegister reg) : AnyOperand{static_cast<Register>(reg)} {}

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
using XmmOperand = RegisterOrMemory<XmmRegister>;

}  // namespace bromo::x64
