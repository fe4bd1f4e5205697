// Prefixes, ModRM bytes and the general-purpose instructions.
#include "target/x64/assembler.h"

#include "target/x64/relocation_formats.h"

namespace bromo::x64 {
namespace {

using enum MandatoryPrefix;
using enum OpcodeMap;

constexpr uint8_t kOperandSizePrefix = 0x66;
constexpr uint8_t kRepeatPrefix = 0xf3;
constexpr uint8_t kRex = 0x40;
constexpr uint8_t kRexW = 0x08;
constexpr uint8_t kRexR = 0x04;
constexpr uint8_t kRexX = 0x02;
constexpr uint8_t kRexB = 0x01;

// The meanings that the numbers of rsp and rbp have in ModRM and SIB bytes.
constexpr uint8_t kSibFollows = 4;
constexpr uint8_t kNoIndex = 4;
constexpr uint8_t kNoBase = 5;

enum Mode : uint8_t { kNoDisplacement, kDisplacement8, kDisplacement32, kDirect };

// The layout of both the ModRM and the SIB byte.
constexpr uint8_t pack(unsigned high, unsigned middle, unsigned low) {
  return static_cast<uint8_t>(high << 6 | (middle & 7) << 3 | (low & 7));
}

constexpr bool is_extended(Register reg) { return reg >= r8 && reg != kNoRegister; }

// Without a REX prefix these numbers would mean ah, ch, dh and bh.
constexpr bool needs_rex_as_byte(uint8_t number) { return number >= raw(rsp); }

constexpr uint8_t extension_bits(uint8_t reg, const Memory& rm) {
  return (reg >= 8 ? kRexR : 0) | (is_extended(rm.index) ? kRexX : 0) |
         (is_extended(rm.base) ? kRexB : 0);
}

// Whether the address needs a displacement of one byte, and no SIB byte.
constexpr bool is_base_plus_byte(const Memory& memory) {
  return memory.index == kNoRegister && memory.displacement != 0 &&
         fits_int8(memory.displacement) && memory.label == nullptr &&
         memory.relocation == RelocationKind::kNone && memory.base != kNoRegister &&
         (raw(memory.base) & 7) != kSibFollows;
}

constexpr int immediate_bytes(Size size) { return size == Size::k64 ? 4 : 1 << raw(size); }

constexpr uint8_t sized(uint8_t byte_opcode, Size size) {
  return byte_opcode | (size == Size::k8 ? 0 : 1);
}

// Whether one sign-extended byte gives the same bits in an operand of this size.
constexpr bool is_short(Size size, Immediate immediate) {
  if (immediate.relocation != RelocationKind::kNone) return false;
  const int unused_bits = 64 - (8 << raw(size));
  return fits_int8(immediate.value << unused_bits >> unused_bits);
}

}  // namespace

void Assembler::encode(Size size, Opcode opcode, uint8_t reg, AnyOperand rm, int trailing_bytes) {
  constexpr uint8_t kPrefixBytes[] = {0, 0x66, 0xf3, 0xf2};
  reserve_instruction();
  if (size == Size::k16) put(kOperandSizePrefix);
  if (opcode.prefix != kNone) put(kPrefixBytes[raw(opcode.prefix)]);
  const uint8_t rex = (size == Size::k64 ? kRexW : 0) | extension_bits(reg, rm.memory());
  if (rex != 0 || (opcode.byte_reg && needs_rex_as_byte(reg)) ||
      (opcode.byte_rm && rm.is_register() && needs_rex_as_byte(rm.register_number()))) {
    put<uint8_t>(kRex | rex);
  }
  if (opcode.map != kPrimary) put<uint8_t>(0x0f);
  if (opcode.map > k0F) put<uint8_t>(opcode.map == k0F38 ? 0x38 : 0x3a);
  put(opcode.code);
  put_operand(reg, rm, trailing_bytes);
}

void Assembler::encode_vex(Opcode opcode, bool wide, VectorLength length, uint8_t reg,
                           uint8_t extra, AnyOperand rm, int trailing_bytes) {
  reserve_instruction();
  const uint8_t extensions = extension_bits(reg, rm.memory());
  const auto inverted_extensions = static_cast<uint8_t>(~extensions << 5);
  const uint8_t tail = (~extra & 0xf) << 3 | raw(length) << 2 | raw(opcode.prefix);
  if (opcode.map == k0F && !wide && (extensions & ~kRexR) == 0) {
    put<uint8_t>(0xc5);
    put<uint8_t>((inverted_extensions & 0x80) | tail);
  } else {
    put<uint8_t>(0xc4);
    put<uint8_t>(inverted_extensions | raw(opcode.map));
    put<uint8_t>((wide ? 0x80 : 0) | tail);
  }
  put(opcode.code);
  put_operand(reg, rm, trailing_bytes);
}

void Assembler::encode_evex(Opcode opcode, bool wide, VectorLength length, Masking masking,
                            uint8_t reg, uint8_t extra, AnyOperand rm, int trailing_bytes) {
  reserve_instruction();
  put<uint8_t>(0x62);
  put(static_cast<uint8_t>(~extension_bits(reg, rm.memory()) << 5 | 0x10 | raw(opcode.map)));
  put<uint8_t>((wide ? 0x80 : 0) | (~extra & 0xf) << 3 | 0x04 | raw(opcode.prefix));
  put<uint8_t>(raw(length) << 5 | 0x08 | raw(masking));
  put(opcode.code);
  if (rm.is_register()) return put_operand(reg, rm, trailing_bytes);
  put_memory_operand(reg, rm.memory(), trailing_bytes, true);
}

// Most operands are registers, slots or members. Their encoding is short enough to be inlined.
void Assembler::put_operand(uint8_t reg, AnyOperand rm, int trailing_bytes) {
  if (rm.is_register()) return put(pack(kDirect, reg, rm.register_number()));
  const Memory& memory = rm.memory();
  if (!is_base_plus_byte(memory)) return put_memory_operand(reg, memory, trailing_bytes);
  put(pack(kDisplacement8, reg, raw(memory.base)));
  put(static_cast<int8_t>(memory.displacement));
}

[[gnu::noinline]] void Assembler::put_memory_operand(uint8_t reg, Memory memory, int trailing_bytes,
                                                     bool is_evex) {
  BROMO_ASSERT(memory.index != rsp);
  const bool has_index = memory.index != kNoRegister;
  const uint8_t index = has_index ? raw(memory.index) : kNoIndex;
  const uint8_t scale = has_index ? raw(memory.scale) : 0;
  if (memory.base == kNoRegister) {
    if (memory.label != nullptr && !has_index) {
      put(pack(kNoDisplacement, reg, kNoBase));
      put_distance(*memory.label, kRelative32, memory.displacement - trailing_bytes);
    } else {
      put(pack(kNoDisplacement, reg, kSibFollows));
      put(pack(scale, index, kNoBase));
      put_displacement32(memory);
    }
    return;
  }

  const uint8_t base = raw(memory.base) & 7;
  Mode mode = kDisplacement32;
  // EVEX scales a short displacement by a size that depends on the instruction.
  if (memory.relocation == RelocationKind::kNone && memory.label == nullptr &&
      (is_evex ? memory.displacement == 0 : fits_int8(memory.displacement))) {
    mode = memory.displacement == 0 && base != kNoBase ? kNoDisplacement : kDisplacement8;
  }
  if (has_index || base == kSibFollows) {
    put(pack(mode, reg, kSibFollows));
    put(pack(scale, index, base));
  } else {
    put(pack(mode, reg, base));
  }
  if (mode == kDisplacement8) put(static_cast<int8_t>(memory.displacement));
  if (mode == kDisplacement32) put_displacement32(memory);
}

void Assembler::put_displacement32(const Memory& memory) {
  if (memory.label != nullptr) {
    use_address(*memory.label, RelocationFormat::kWindowOffset32, memory.displacement);
  } else {
    relocate(memory.relocation,
             depends_on_placement(memory.relocation) ? RelocationFormat::kWindowOffset32
                                                     : RelocationFormat::kWord32,
             static_cast<uint32_t>(memory.displacement));
  }
  put(memory.displacement);
}

void Assembler::put_immediate(Size size, Immediate immediate) {
  const int64_t value = immediate.value;
  if (size >= Size::k32) {
    BROMO_CHECK(fits_int32(value) || (size == Size::k32 && fits_uint32(value)));
    relocate(immediate.relocation, RelocationFormat::kWord32, static_cast<uint32_t>(value));
    return put(static_cast<uint32_t>(value));
  }
  // Narrow stores keep the low bits of an int, as Java's do.
  BROMO_ASSERT(immediate.relocation == RelocationKind::kNone);
  if (size == Size::k16) return put(static_cast<uint16_t>(value));
  put(static_cast<uint8_t>(value));
}

void Assembler::put_code_target(Address target) {
  relocate(RelocationKind::kCodeTarget, kRelative32, target);
  put<uint32_t>(0);
}

void Assembler::put_distance(Label& label, RelocationFormat format, int32_t addend) {
  const uint32_t place = offset();
  format == kRelative8 ? put<uint8_t>(0) : put<uint32_t>(0);
  use_distance(label, place, format, addend);
}

// Most instructions come through these two. Inlining folds away what their opcodes do not have.
[[gnu::flatten]] void Assembler::encode_sized(Size size, uint8_t code, Register reg, Operand rm) {
  const bool bytes = size == Size::k8;
  encode(size, {.code = sized(code, size), .byte_reg = bytes, .byte_rm = bytes}, raw(reg), rm);
}

[[gnu::flatten]] void Assembler::encode_sized(Size size, uint8_t code, uint8_t extension,
                                              Operand rm, int trailing_bytes) {
  encode(size, {.code = sized(code, size), .byte_rm = size == Size::k8}, extension, rm,
         trailing_bytes);
}

void Assembler::encode_in_opcode(Size size, OpcodeMap map, uint8_t code, Register reg) {
  reserve_instruction();
  if (size == Size::k16) put(kOperandSizePrefix);
  const uint8_t rex = (size == Size::k64 ? kRexW : 0) | (is_extended(reg) ? kRexB : 0);
  if (rex != 0 || (size == Size::k8 && needs_rex_as_byte(raw(reg)))) put<uint8_t>(kRex | rex);
  if (map == k0F) put<uint8_t>(0x0f);
  put<uint8_t>(code | (raw(reg) & 7));
}

void Assembler::encode_bmi(Size size, uint8_t code, MandatoryPrefix prefix, uint8_t reg,
                           Register extra, Operand rm) {
  BROMO_ASSERT(size >= Size::k32);
  encode_vex({code, k0F38, prefix}, size == Size::k64, VectorLength::k128, reg, raw(extra), rm);
}

// Moves.

void Assembler::mov(Size size, Register to, Operand from) { encode_sized(size, 0x8a, to, from); }
void Assembler::mov(Size size, Memory to, Register from) { encode_sized(size, 0x88, from, to); }

void Assembler::mov(Size size, Operand to, Immediate value) {
  if (to.is_register() && size == Size::k64) {
    const bool is_library_address = value.relocation == RelocationKind::kRuntimeFunction;
    if (fits_uint32(value.value) && !is_library_address) {
      size = Size::k32;  // Which clears the high half.
    } else if (!fits_int32(value.value) || is_library_address) {
      encode_in_opcode(size, kPrimary, 0xb8, to.reg());
      relocate(value.relocation, RelocationFormat::kWord64, static_cast<uint64_t>(value.value));
      return put(value.value);
    }
  }
  if (to.is_register() && size != Size::k64) {
    encode_in_opcode(size, kPrimary, size == Size::k8 ? 0xb0 : 0xb8, to.reg());
  } else {
    encode_sized(size, 0xc6, 0, to, immediate_bytes(size));
  }
  put_immediate(size, value);
}

void Assembler::movzx(Register to, Size from_size, Operand from) {
  if (from_size >= Size::k32) return mov(from_size, to, from);
  encode(Size::k32, {.code = sized(0xb6, from_size), .map = k0F, .byte_rm = from_size == Size::k8},
         raw(to), from);
}

void Assembler::movsx(Size size, Register to, Size from_size, Operand from) {
  if (from_size >= size) return mov(size, to, from);
  if (from_size == Size::k32) return encode(size, {0x63}, raw(to), from);
  encode(size, {.code = sized(0xbe, from_size), .map = k0F, .byte_rm = from_size == Size::k8},
         raw(to), from);
}

void Assembler::lea(Size size, Register to, Memory address) {
  encode(size, {0x8d}, raw(to), address);
}

void Assembler::cmov(Condition condition, Size size, Register to, Operand from) {
  BROMO_ASSERT(size != Size::k8);
  encode(size, {static_cast<uint8_t>(0x40 | raw(condition)), k0F}, raw(to), from);
}

void Assembler::setcc(Condition condition, Operand to) {
  encode(Size::k8,
         {.code = static_cast<uint8_t>(0x90 | raw(condition)), .map = k0F, .byte_rm = true}, 0, to);
}

// Stack and branch instructions are 64 bits wide without a prefix, hence their Size::k32.

void Assembler::push(Operand value) {
  if (value.is_register()) return encode_in_opcode(Size::k32, kPrimary, 0x50, value.reg());
  encode(Size::k32, {0xff}, 6, value);
}

void Assembler::push(Immediate value) {
  const bool one_byte = is_short(Size::k64, value);
  emit8(one_byte ? 0x6a : 0x68);
  put_immediate(one_byte ? Size::k8 : Size::k64, value);
}

void Assembler::pop(Operand to) {
  if (to.is_register()) return encode_in_opcode(Size::k32, kPrimary, 0x58, to.reg());
  encode(Size::k32, {0x8f}, 0, to);
}

// Arithmetic.

void Assembler::alu(AluOp op, Size size, Register to, Operand from) {
  encode_sized(size, raw(op) << 3 | 2, to, from);
}

void Assembler::alu(AluOp op, Size size, Memory to, Register from) {
  encode_sized(size, raw(op) << 3, from, to);
}

void Assembler::alu(AluOp op, Size size, Operand to, Immediate value) {
  if (size != Size::k8 && is_short(size, value)) {
    encode(size, {0x83}, raw(op), to, 1);
    return put_immediate(Size::k8, value);
  }
  if (to.is(rax)) {
    encode_in_opcode(size, kPrimary, sized(raw(op) << 3 | 4, size), rax);
  } else {
    encode_sized(size, 0x80, raw(op), to, immediate_bytes(size));
  }
  put_immediate(size, value);
}

void Assembler::test(Size size, Operand left, Register right) {
  encode_sized(size, 0x84, right, left);
}

void Assembler::test(Size size, Operand left, Immediate right) {
  if (left.is(rax)) {
    encode_in_opcode(size, kPrimary, sized(0xa8, size), rax);
  } else {
    encode_sized(size, 0xf6, 0, left, immediate_bytes(size));
  }
  put_immediate(size, right);
}

void Assembler::combine(AluOp op, Size size, Operand left, const Source& right) {
  if (right.is_immediate()) return alu(op, size, left, right.immediate());
  if (left.is_register()) return alu(op, size, left.reg(), right.operand());
  BROMO_ASSERT(right.is_register());
  alu(op, size, left.memory(), right.reg());
}

void Assembler::compare(Size size, Operand left, const Source& right) {
  if (left.is_register() && right.is_zero()) return test(size, left, left.reg());
  combine(AluOp::kCmp, size, left, right);
}

void Assembler::test_bits(Size size, Operand left, const Source& right) {
  if (right.is_immediate()) return test(size, left, right.immediate());
  if (right.is_register()) return test(size, left, right.reg());
  BROMO_ASSERT(left.is_register());
  test(size, right.operand(), left.reg());
}

void Assembler::inc(Size size, Operand value) { encode_sized(size, 0xfe, 0, value); }
void Assembler::dec(Size size, Operand value) { encode_sized(size, 0xfe, 1, value); }
void Assembler::not_(Size size, Operand value) { encode_sized(size, 0xf6, 2, value); }
void Assembler::neg(Size size, Operand value) { encode_sized(size, 0xf6, 3, value); }
void Assembler::mul_wide(Size size, Operand factor) { encode_sized(size, 0xf6, 4, factor); }
void Assembler::imul_wide(Size size, Operand factor) { encode_sized(size, 0xf6, 5, factor); }
void Assembler::div(Size size, Operand divisor) { encode_sized(size, 0xf6, 6, divisor); }
void Assembler::idiv(Size size, Operand divisor) { encode_sized(size, 0xf6, 7, divisor); }

void Assembler::imul(Size size, Register to, Operand factor) {
  encode(size, {0xaf, k0F}, raw(to), factor);
}

void Assembler::imul(Size size, Register to, Operand from, int32_t factor) {
  const Size field = fits_int8(factor) ? Size::k8 : size;
  const uint8_t code = fits_int8(factor) ? 0x6b : 0x69;
  encode(size, {code}, raw(to), from, immediate_bytes(field));
  put_immediate(field, factor);
}

void Assembler::sign_extend_rax(Size size) { encode_in_opcode(size, kPrimary, 0x99, rax); }

// Shifts and bits.

void Assembler::shift(ShiftOp op, Size size, Operand value, uint8_t count) {
  if (count == 1) return encode_sized(size, 0xd0, raw(op), value);
  encode_sized(size, 0xc0, raw(op), value, 1);
  put(count);
}

void Assembler::shift_by_cl(ShiftOp op, Size size, Operand value) {
  encode_sized(size, 0xd2, raw(op), value);
}

void Assembler::bit(BitOp op, Size size, Operand bits, Register index) {
  BROMO_ASSERT(size != Size::k8);
  encode(size, {static_cast<uint8_t>(0x83 | raw(op) << 3), k0F}, raw(index), bits);
}

void Assembler::bit(BitOp op, Size size, Operand bits, uint8_t index) {
  BROMO_ASSERT(size != Size::k8);
  encode(size, {0xba, k0F}, raw(op), bits, 1);
  put(index);
}

void Assembler::bswap(Size size, Register value) {
  BROMO_ASSERT(size >= Size::k32);
  encode_in_opcode(size, k0F, 0xc8, value);
}

void Assembler::bsf(Size size, Register to, Operand from) {
  encode(size, {0xbc, k0F}, raw(to), from);
}

void Assembler::bsr(Size size, Register to, Operand from) {
  encode(size, {0xbd, k0F}, raw(to), from);
}

void Assembler::popcnt(Size size, Register to, Operand from) {
  encode(size, {0xb8, k0F, kF3}, raw(to), from);
}

void Assembler::tzcnt(Size size, Register to, Operand from) {
  encode(size, {0xbc, k0F, kF3}, raw(to), from);
}

void Assembler::lzcnt(Size size, Register to, Operand from) {
  encode(size, {0xbd, k0F, kF3}, raw(to), from);
}

void Assembler::shiftx(ShiftOp op, Size size, Register to, Operand from, Register count) {
  BROMO_ASSERT(op >= ShiftOp::kShl);
  const MandatoryPrefix prefix = op == ShiftOp::kShl ? k66 : op == ShiftOp::kShr ? kF2 : kF3;
  encode_bmi(size, 0xf7, prefix, raw(to), count, from);
}

void Assembler::rorx(Size size, Register to, Operand from, uint8_t count) {
  encode_vex({0xf0, k0F3A, kF2}, size == Size::k64, VectorLength::k128, raw(to), 0, from, 1);
  put(count);
}

void Assembler::pext(Size size, Register to, Register from, Operand mask) {
  encode_bmi(size, 0xf5, kF3, raw(to), from, mask);
}

void Assembler::pdep(Size size, Register to, Register from, Operand mask) {
  encode_bmi(size, 0xf5, kF2, raw(to), from, mask);
}

// Atomics and memory order.

void Assembler::lock() { emit8(0xf0); }

void Assembler::lock_cmpxchg(Size size, Memory field, Register value) {
  lock();
  encode(size, {sized(0xb0, size), k0F, kNone, size == Size::k8}, raw(value), field);
}

void Assembler::lock_xadd(Size size, Memory field, Register value) {
  lock();
  encode(size, {sized(0xc0, size), k0F, kNone, size == Size::k8}, raw(value), field);
}

void Assembler::xchg(Size size, Operand left, Register right) {
  encode_sized(size, 0x86, right, left);
}

void Assembler::pause() {
  emit8(kRepeatPrefix);
  nop();
}

void Assembler::prefetch(Prefetch hint, Memory address) {
  if (hint == Prefetch::kForWrite) return encode(Size::k32, {0x0d, k0F}, 1, address);
  encode(Size::k32, {0x18, k0F}, raw(hint), address);
}

void Assembler::rep_movs(Size size) {
  emit8(kRepeatPrefix);
  encode_in_opcode(size, kPrimary, sized(0xa4, size), rax);
}

// Control flow.

bool Assembler::is_short_jump(const Label& target, Distance distance) const {
  constexpr int kShortJumpBytes = 2;
  if (!target.is_bound()) return distance == Distance::kShort;
  return fits_int8(int64_t{target.offset()} - offset() - kShortJumpBytes);
}

void Assembler::jmp(Label& target, Distance distance) {
  const bool one_byte = is_short_jump(target, distance);
  emit8(one_byte ? 0xeb : 0xe9);
  put_distance(target, one_byte ? kRelative8 : kRelative32);
}

void Assembler::jmp(Operand target) { encode(Size::k32, {0xff}, 4, target); }

void Assembler::jmp(Address target) {
  emit8(0xe9);
  put_code_target(target);
}

void Assembler::jcc(Condition condition, Label& target, Distance distance) {
  if (is_short_jump(target, distance)) {
    emit8(0x70 | raw(condition));
    return put_distance(target, kRelative8);
  }
  encode_in_opcode(Size::k32, k0F, 0x80 | raw(condition), rax);
  put_distance(target, kRelative32);
}

void Assembler::jcc(Condition condition, Address target) {
  encode_in_opcode(Size::k32, k0F, 0x80 | raw(condition), rax);
  put_code_target(target);
}

void Assembler::call(Label& target) {
  emit8(0xe8);
  put_distance(target, kRelative32);
}

void Assembler::call(Operand target) { encode(Size::k32, {0xff}, 2, target); }

void Assembler::call(Address target) {
  emit8(0xe8);
  put_code_target(target);
}

void Assembler::ret(uint16_t popped_bytes) {
  emit8(popped_bytes == 0 ? 0xc3 : 0xc2);
  if (popped_bytes != 0) put(popped_bytes);
}

void Assembler::leave() { emit8(0xc9); }
void Assembler::int3() { emit8(0xcc); }
void Assembler::ud2() { encode_in_opcode(Size::k32, k0F, 0x0b, rax); }

void Assembler::nop(uint32_t bytes) {
  constexpr uint32_t kLongest = 9;
  static constexpr uint8_t kNops[kLongest][kLongest] = {
      {0x90},
      {0x66, 0x90},
      {0x0f, 0x1f, 0x00},
      {0x0f, 0x1f, 0x40, 0},
      {0x0f, 0x1f, 0x44, 0, 0},
      {0x66, 0x0f, 0x1f, 0x44, 0, 0},
      {0x0f, 0x1f, 0x80, 0, 0, 0, 0},
      {0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0},
      {0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0},
  };
  while (bytes > 0) {
    const uint32_t length = bytes < kLongest ? bytes : kLongest;
    emit_bytes({kNops[length - 1], length});
    bytes -= length;
  }
}

void Assembler::align(uint32_t alignment) { nop(align_up(offset(), alignment) - offset()); }

}  // namespace bromo::x64
