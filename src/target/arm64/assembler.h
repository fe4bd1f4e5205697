// The encoder, with sequences for the operands that no single instruction takes: any immediate, any
// form of address, a label at any distance. They may change Masm's registers (abi.h), and change
// the flags only where they compare.
#pragma once

#include <cstdint>

#include "target/arm64/encoder.h"

namespace bromo::arm64 {

class Assembler : public Encoder {
 public:
  // Pads with nops. The final place of the code must be at least as aligned.
  void align(uint32_t alignment);

  // In as few instructions as possible, unless it has a relocation.
  void move_immediate(Size size, Register to, Immediate value);
  // The register that has the value: its own, zr, or else `temp`. Memory is extended with zeros.
  Register in_register(Size size, const Source& value, Register temp);
  // These two take any constant, and change kSpareTemp if the instruction cannot hold it. `left` is
  // not zr.
  void add_constant(AddOp op, Size size, Register to, Register left, int64_t right);
  void logic_constant(LogicOp op, Size size, Register to, Register left, uint64_t right);

  // These three may change kAddressTemp and kSpareTemp, which `memory` does not use.
  void load_address(Size size, Register to, Memory memory);
  // For an access of so many bytes, which is the next instruction.
  Place place_of(Memory memory, uint32_t size_log2);
  // For an ordered or atomic access, which takes nothing but a register.
  Register address_in_register(Memory memory);

  // Sets the flags as `cmp` or `tst` of 32 or 64 bits does. It may change all of Masm's registers.
  void compare(Size size, Register left, const Source& right);
  void test_bits(Size size, Register left, const Source& right);

  void branch(Condition condition, Label& target);
  void branch(Condition condition, Address target);
  // These two jump if the value, or its bit, is zero or, without `if_zero`, if it is not.
  void branch_on_zero(bool if_zero, Size size, Register value, Label& target);
  void branch_on_bit(bool if_zero, Register value, uint32_t bit, Label& target);

 private:
  // `emit_branch(inverted, label)` emits a conditional branch of this format.
  void branch_at_any_distance(RelocationFormat format, Label& target, auto emit_branch);
  // What is left of the address after `to` has taken its label or its relocation.
  Memory without_symbol(Memory memory, Register to);
};

}  // namespace bromo::arm64
