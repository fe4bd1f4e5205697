#include "target/arm64/assembler.h"

namespace bromo::arm64 {

using enum Size;

namespace {

constexpr uint32_t kPieceBits = 16;

constexpr AddOp opposite(AddOp op) { return static_cast<AddOp>(raw(op) ^ 2); }

constexpr uint64_t mask_of(Size size) { return ~uint64_t{0} >> (64 - bits_of(size)); }

uint32_t nonzero_pieces(uint64_t value) {
  uint32_t count = 0;
  for (; value != 0; value >>= kPieceBits) count += static_cast<uint16_t>(value) != 0 ? 1 : 0;
  return count;
}

bool is_plain_number(const Source& value) {
  return value.is_immediate() && value.immediate().relocation == RelocationKind::kNone;
}

}  // namespace

// A table of any length may follow an indirect jump, and veneers cannot lie inside it.
void Assembler::align(uint32_t alignment) {
  constexpr uint32_t kIndirectJump = 0xD61F;
  if (offset() != 0 && instruction_at(address_in_buffer(last_instruction())) >> 16 == kIndirectJump)
    emit_veneers(offset() + reach_of(kBranch14));
  while (offset() % alignment != 0) hint(Hint::kNop);
}

// --- Constants

void Assembler::move_immediate(Size size, Register to, Immediate value) {
  const uint64_t bits = static_cast<uint64_t>(value.value) & mask_of(size);
  if (value.relocation != RelocationKind::kNone) {
    const bool is_wide = value.relocation == RelocationKind::kRuntimeFunction;
    const uint32_t pieces = is_wide ? 4 : 2;
    emit_veneers_if_due(pieces);
    relocate(value.relocation, is_wide ? kMoveWide64 : kMoveWide32, bits);
    for (uint32_t i = 0; i < pieces; ++i) {
      move_wide(i == 0 ? MoveWideOp::kMovz : MoveWideOp::kMovk, is_wide ? k64 : k32, to,
                static_cast<uint16_t>(bits >> i * kPieceBits), i * kPieceBits);
    }
    return;
  }

  if (fits_uint32(static_cast<int64_t>(bits))) size = k32;
  const uint64_t inverted = ~bits & mask_of(size);
  const bool starts_with_ones = nonzero_pieces(inverted) < nonzero_pieces(bits);
  const uint64_t differing = starts_with_ones ? inverted : bits;
  if (nonzero_pieces(differing) > 1 && encode_logic_immediate(size, bits))
    return logic(LogicOp::kOrr, size, to, zr, bits);

  uint32_t shift = differing == 0 ? 0 : std::countr_zero(differing) / kPieceBits * kPieceBits;
  move_wide(starts_with_ones ? MoveWideOp::kMovn : MoveWideOp::kMovz, size, to,
            static_cast<uint16_t>(differing >> shift), shift);
  while ((shift += kPieceBits) < bits_of(size)) {
    if (static_cast<uint16_t>(differing >> shift) == 0) continue;
    move_wide(MoveWideOp::kMovk, size, to, static_cast<uint16_t>(bits >> shift), shift);
  }
}

Register Assembler::in_register(Size size, const Source& value, Register temp) {
  if (value.is_register()) return value.reg();
  if (value.is_zero()) return zr;
  if (value.is_immediate()) {
    move_immediate(size, temp, value.immediate());
  } else {
    ldr(size, temp, place_of(value.operand().memory(), raw(size)));
  }
  return temp;
}

// Adding a number's negation sets the same flags as subtracting it, unless it is 0.
void Assembler::add_constant(AddOp op, Size size, Register to, Register left, int64_t right) {
  if (size == k32) right = static_cast<int32_t>(right);
  const bool is_negated = right < 0 && right != INT64_MIN;
  const AddOp signed_op = is_negated ? opposite(op) : op;
  const int64_t magnitude = is_negated ? -right : right;
  if (is_add_immediate(magnitude)) return add_sub(signed_op, size, to, left, magnitude);
  if (magnitude >> 24 == 0 && (op == AddOp::kAdd || op == AddOp::kSub)) {
    add_sub(signed_op, size, to, left, magnitude & ~0xfff);
    return add_sub(signed_op, size, to, to, magnitude & 0xfff);
  }
  move_immediate(size, kSpareTemp, right);
  add_sub(op, size, to, left, kSpareTemp);
}

void Assembler::logic_constant(LogicOp op, Size size, Register to, Register left, uint64_t right) {
  if (op <= LogicOp::kAnds && encode_logic_immediate(size, right))
    return logic(op, size, to, left, right);
  logic(op, size, to, left, in_register(size, right, kSpareTemp));
}

// --- Addresses

Memory Assembler::without_symbol(Memory memory, Register to) {
  const bool is_placed = memory.label != nullptr || depends_on_placement(memory.relocation);
  if (is_placed) {
    constexpr uint32_t kAdrp = 0x9000'0000;
    emit_veneers_if_due(2);
    if (memory.label != nullptr) {
      use_address(*memory.label, kPageAndOffset, memory.displacement);
    } else {
      relocate(memory.relocation, kPageAndOffset, static_cast<uint64_t>(memory.displacement));
    }
    emit(kAdrp | raw(to));
    add(k64, to, to, 0);
    return {to, memory.index, memory.scale};  // The address has the window's base already.
  }
  if (memory.relocation == RelocationKind::kNone) return memory;

  move_immediate(k32, to, {memory.displacement, memory.relocation});
  if (memory.base == kNoRegister) return {to, memory.index, memory.scale};
  if (memory.index == kNoRegister) return {memory.base, to, Scale::k1};
  add(k64, to, to, memory.base);
  return {to, memory.index, memory.scale};
}

void Assembler::load_address(Size size, Register to, Memory memory) {
  memory = without_symbol(memory, memory.uses(to) ? kAddressTemp : to);
  Register sum = memory.base;
  if (memory.index != kNoRegister) {
    if (sum != kNoRegister) {
      add(size, to, sum, Shifted{memory.index, Shift::kLsl, raw(memory.scale)});
    } else {
      shift(Shift::kLsl, size, to, memory.index, raw(memory.scale));
    }
    sum = to;
    if (memory.displacement == 0) return;
  }
  if (sum == kNoRegister) return move_immediate(size, to, memory.displacement);
  if (memory.displacement != 0)
    return add_constant(AddOp::kAdd, size, to, sum, memory.displacement);
  if (to != sum || size != k64) mov(size, to, sum);
}

Place Assembler::place_of(Memory memory, uint32_t size_log2) {
  memory = without_symbol(memory, kAddressTemp);
  if (memory.base == kNoRegister && memory.scale == Scale::k1) std::swap(memory.base, memory.index);
  const auto [label, offset, base, index, scale, is_direct, relocation] = memory;
  const bool fits = is_access_offset(offset, size_log2);
  if (base != kNoRegister && index == kNoRegister && fits) return Place::at(base, offset);
  if (base != kNoRegister && index != kNoRegister && offset == 0 &&
      (scale == Scale::k1 || raw(scale) == size_log2)) {
    return Place::indexed(base, index, scale != Scale::k1);
  }
  // The access keeps what it can of the offset.
  const int32_t kept = fits                                          ? offset
                       : is_access_offset(offset & 0xfff, size_log2) ? offset & 0xfff
                                                                     : 0;
  load_address(k64, kAddressTemp, memory.plus(-kept));
  return Place::at(kAddressTemp, kept);
}

Register Assembler::address_in_register(Memory memory) {
  const bool is_bare = memory.base != kNoRegister && memory.index == kNoRegister &&
                       memory.displacement == 0 && memory.label == nullptr &&
                       memory.relocation == RelocationKind::kNone;
  if (is_bare) return memory.base;
  load_address(k64, kAddressTemp, memory);
  return kAddressTemp;
}

// --- Comparisons and branches

void Assembler::compare(Size size, Register left, const Source& right) {
  if (is_plain_number(right))
    return add_constant(AddOp::kSubs, size, zr, left, right.immediate().value);
  cmp(size, left, in_register(size, right, kAddressTemp));
}

void Assembler::test_bits(Size size, Register left, const Source& right) {
  if (is_plain_number(right)) {
    return logic_constant(LogicOp::kAnds, size, zr, left,
                          static_cast<uint64_t>(right.immediate().value));
  }
  tst(size, left, in_register(size, right, kAddressTemp));
}

void Assembler::branch_at_any_distance(RelocationFormat format, Label& target, auto emit_branch) {
  emit_veneers_if_due();
  if (!target.is_bound() || offset() - target.offset() <= reach_of(format))
    return emit_branch(false, target);
  Label stays;
  emit_branch(true, stays);
  b(target);
  bind(stays);
}

void Assembler::branch(Condition condition, Label& target) {
  branch_at_any_distance(kBranch19, target, [&](bool is_inverted, Label& label) {
    b(is_inverted ? negate(condition) : condition, label);
  });
}

void Assembler::branch(Condition condition, Address target) {
  Label stays;
  b(negate(condition), stays);
  b(target);
  bind(stays);
}

void Assembler::branch_on_zero(bool if_zero, Size size, Register value, Label& target) {
  branch_at_any_distance(kBranch19, target, [&](bool is_inverted, Label& label) {
    cbz(if_zero != is_inverted, size, value, label);
  });
}

void Assembler::branch_on_bit(bool if_zero, Register value, uint32_t bit, Label& target) {
  branch_at_any_distance(kBranch14, target, [&](bool is_inverted, Label& label) {
    tbz(if_zero != is_inverted, value, bit, label);
  });
}

}  // namespace bromo::arm64
