// What x86-64 instructions operate on: sizes, immediates and memory addresses.
#pragma once

#include <cstdint>

#include "base/check.h"
#include "base/window.h"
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

// Generated code keeps the base of the VM's window in this register, unless that base is 0.
inline constexpr Register kWindowRegister = r14;
inline bool has_window_register() { return window_base != 0; }
inline Register window_register() { return has_window_register() ? kWindowRegister : kNoRegister; }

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
  // [rip + distance to the label]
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
