// The x86-64 encoder. Operands are in Intel order: the destination comes first.
//
// Each call emits exactly the instruction that it names, in its shortest form, so no call changes
// the flags unless that instruction does.
#pragma once

#include <cstdint>

#include "target/code_buffer.h"
#include "target/operands.h"
#include "target/x64/registers.h"
#include "target/x64/vector_ops.h"

namespace bromo::x64 {

using XmmOperand = FloatOperand;

enum class AluOp : uint8_t { kAdd, kOr, kAdc, kSbb, kAnd, kSub, kXor, kCmp };
enum class ShiftOp : uint8_t { kRol, kRor, kRcl, kRcr, kShl, kShr, kSar = 7 };
enum class BitOp : uint8_t { kTest = 4, kSet, kReset, kComplement };
enum class FloatOp : uint8_t {
  kSqrt = 0x51,
  kAdd = 0x58,
  kMul = 0x59,
  kSub = 0x5c,
  kMin = 0x5d,
  kDiv = 0x5e,
  kMax = 0x5f,
};
enum class Rounding : uint8_t { kNearestEven, kDown, kUp, kTowardZero };
enum class Prefetch : uint8_t { kNonTemporal, kLevel1, kLevel2, kLevel3, kForWrite };

class Assembler : public CodeBuffer {
 public:
  // Moves. A 64-bit `mov` to a register takes any immediate; everywhere else an immediate is at
  // most 32 bits, sign-extended for Size::k64. Narrower sizes take it signed or unsigned.
  void mov(Size size, Register to, Operand from);
  void mov(Size size, Memory to, Register from);
  void mov(Size size, Operand to, Immediate value);
  void movzx(Register to, Size from_size, Operand from);  // Fills all 64 bits, from any size.
  void movsx(Size size, Register to, Size from_size, Operand from);
  void lea(Size size, Register to, Memory address);
  void cmov(Condition condition, Size size, Register to, Operand from);
  void setcc(Condition condition, Operand to);  // Writes one byte.
  void push(Operand value);
  void push(Immediate value);
  void pop(Operand to);

  // Arithmetic. The named forms take the same operands as `alu`.
  void alu(AluOp op, Size size, Register to, Operand from);
  void alu(AluOp op, Size size, Memory to, Register from);
  void alu(AluOp op, Size size, Operand to, Immediate value);
  void add(Size size, auto to, auto from) { alu(AluOp::kAdd, size, to, from); }
  void sub(Size size, auto to, auto from) { alu(AluOp::kSub, size, to, from); }
  void sbb(Size size, auto to, auto from) { alu(AluOp::kSbb, size, to, from); }
  void and_(Size size, auto to, auto from) { alu(AluOp::kAnd, size, to, from); }
  void or_(Size size, auto to, auto from) { alu(AluOp::kOr, size, to, from); }
  void xor_(Size size, auto to, auto from) { alu(AluOp::kXor, size, to, from); }
  void cmp(Size size, auto to, auto from) { alu(AluOp::kCmp, size, to, from); }
  void test(Size size, Operand left, Register right);
  void test(Size size, Operand left, Immediate right);
  // `alu`, `cmp` and `test` for any two operands, of which at most one is in memory.
  void combine(AluOp op, Size size, Operand left, const Source& right);
  void compare(Size size, Operand left, const Source& right);
  void test_bits(Size size, Operand left, const Source& right);
  void inc(Size size, Operand value);
  void dec(Size size, Operand value);
  void neg(Size size, Operand value);
  void not_(Size size, Operand value);
  void imul(Size size, Register to, Operand factor);
  void imul(Size size, Register to, Operand from, int32_t factor);
  void imul_wide(Size size, Operand factor);  // rdx:rax = rax * factor, signed.
  void mul_wide(Size size, Operand factor);
  void sign_extend_rax(Size size);  // cdq or cqo: into rdx, before `idiv`.
  void idiv(Size size, Operand divisor);
  void div(Size size, Operand divisor);

  // Shifts and bits.
  void shift(ShiftOp op, Size size, Operand value, uint8_t count);
  void shift_by_cl(ShiftOp op, Size size, Operand value);
  void shl(Size size, Operand value, uint8_t count) { shift(ShiftOp::kShl, size, value, count); }
  void shr(Size size, Operand value, uint8_t count) { shift(ShiftOp::kShr, size, value, count); }
  void sar(Size size, Operand value, uint8_t count) { shift(ShiftOp::kSar, size, value, count); }
  void rol(Size size, Operand value, uint8_t count) { shift(ShiftOp::kRol, size, value, count); }
  void bit(BitOp op, Size size, Operand bits, Register index);  // bt, bts, btr, btc.
  void bit(BitOp op, Size size, Operand bits, uint8_t index);
  void bt(Size size, Operand bits, auto index) { bit(BitOp::kTest, size, bits, index); }
  void bswap(Size size, Register value);
  void bsf(Size size, Register to, Operand from);
  void bsr(Size size, Register to, Operand from);
  void popcnt(Size size, Register to, Operand from);

  // These need the matching `CpuFeatures`: lzcnt, bmi1 and bmi2.
  void lzcnt(Size size, Register to, Operand from);
  void tzcnt(Size size, Register to, Operand from);
  void shiftx(ShiftOp op, Size size, Register to, Operand from, Register count);  // shl, shr, sar.
  void rorx(Size size, Register to, Operand from, uint8_t count);
  void pext(Size size, Register to, Register from, Operand mask);
  void pdep(Size size, Register to, Register from, Operand mask);

  // Atomics and memory order.
  void lock();  // The prefix, for the instruction that follows.
  void lock_cmpxchg(Size size, Memory field, Register value);  // Expects rax, and loads it.
  void lock_xadd(Size size, Memory field, Register value);
  void xchg(Size size, Operand left, Register right);
  void pause();
  void prefetch(Prefetch hint, Memory address);
  void rep_movs(Size size);

  // Control flow. An `Address` is that of other generated code, and always gets a
  // 32-bit field.
  void jmp(Label& target, Distance distance = Distance::kFar);
  void jmp(Operand target);
  void jmp(Address target);
  void jcc(Condition condition, Label& target, Distance distance = Distance::kFar);
  void jcc(Condition condition, Address target);
  void call(Label& target);
  void call(Operand target);
  void call(Address target);
  void ret(uint16_t popped_bytes = 0);
  void leave();
  void int3();
  void ud2();
  void nop(uint32_t bytes = 1);  // In as few instructions as possible.
  // Pads with nops. The final place of the code must be at least as aligned.
  void align(uint32_t alignment);

  // Scalar floating point. `mov_float` between registers copies the whole register.
  void mov_float(Precision precision, XmmRegister to, XmmOperand from);
  void mov_float(Precision precision, Memory to, XmmRegister from);
  void mov_bits(Size size, XmmRegister to, Operand from);  // movd or movq.
  void mov_bits(Size size, Operand to, XmmRegister from);
  void float_op(FloatOp op, Precision precision, XmmRegister to, XmmOperand from);
  // Sets the flags like an unsigned `cmp`; a NaN sets parity, zero and carry.
  void ucomis(Precision precision, XmmRegister left, XmmOperand right);
  void cvt_int_to_float(Precision precision, XmmRegister to, Size from_size, Operand from);
  // Truncates. NaN and values out of range give the least integer.
  void cvt_float_to_int(Size size, Register to, Precision from_precision, XmmOperand from);
  void cvt_float_to_float(Precision to_precision, XmmRegister to, XmmOperand from);
  void round(Precision precision, XmmRegister to, XmmOperand from, Rounding rounding);
  // These need avx and fma. `fma` is sum += left * right, rounded once.
  void float_op(FloatOp op, Precision precision, XmmRegister to, XmmRegister left,
                XmmOperand right);
  void fma(Precision precision, XmmRegister sum, XmmRegister left, XmmOperand right);

  // The instructions of vector_ops.inc. `reg` is the destination, except for those named Store,
  // where `other` is. Packed SSE memory operands must be 16-byte aligned, except in unaligned
  // moves.
  void sse(VectorOp op, XmmRegister reg, AnyOperand other, uint8_t immediate = 0);
  void sse(VectorOp op, Register to, XmmRegister from);  // The mask moves.
  void sse(VectorShift op, XmmRegister value, uint8_t count);
  void avx(VectorOp op, VectorLength length, XmmRegister to, XmmRegister left, AnyOperand right,
           uint8_t immediate = 0);
  void avx(VectorOp op, VectorLength length, XmmRegister reg, AnyOperand other,
           uint8_t immediate = 0);  // The unary ones.
  void avx(VectorOp op, VectorLength length, Register to, XmmRegister from);
  void avx(VectorShift op, VectorLength length, XmmRegister to, XmmRegister from, uint8_t count);
  // Any of them, by the numbers in its three register fields. `extra` is 0 for a unary one.
  void avx(VectorOp op, VectorLength length, Masking masking, uint8_t reg, uint8_t extra,
           AnyOperand rm, uint8_t immediate);
  // Lanes of 32 or 64 bits, at `base + indices * scale` for the ints in `indices`. The first two
  // are AVX-512's and take k1. All clear their mask, and no register may have two roles.
  void gather(Size lane, VectorLength length, XmmRegister to, Register base, XmmRegister indices,
              Scale scale);
  void scatter(Size lane, VectorLength length, XmmRegister from, Register base, XmmRegister indices,
               Scale scale);
  void gather(Size lane, VectorLength length, XmmRegister to, Register base, XmmRegister indices,
              Scale scale, XmmRegister mask);
  void vzeroupper();  // After 256-bit code, before any SSE instruction or call.
  // From here on SSE instructions get their AVX encoding, which does not depend on the registers'
  // upper parts. It clears those of its destination.
  void avoid_sse_encoding() { avoids_sse_encoding_ = true; }

 private:
  // Everything before the ModRM byte.
  struct Opcode {
    uint8_t code;
    OpcodeMap map = OpcodeMap::kPrimary;
    MandatoryPrefix prefix = MandatoryPrefix::kNone;
    bool byte_reg = false;  // The reg field names a byte register.
    bool byte_rm = false;   // So does the r/m field, if it names a register.
  };

  // `trailing_bytes` is the size of the immediate that the caller puts next.
  void encode(Size size, Opcode opcode, uint8_t reg, AnyOperand rm, int trailing_bytes = 0);
  void encode_vex(Opcode opcode, bool wide, VectorLength length, uint8_t reg, uint8_t extra,
                  AnyOperand rm, int trailing_bytes = 0);
  void encode_evex(Opcode opcode, bool wide, VectorLength length, Masking masking, uint8_t reg,
                   uint8_t extra, AnyOperand rm, int trailing_bytes = 0);
  // `extra` is what the AVX encoding merges the result with.
  void encode_sse(Size size, Opcode opcode, uint8_t reg, uint8_t extra, AnyOperand rm,
                  int trailing_bytes = 0);
  void encode_bmi(Size size, uint8_t code, MandatoryPrefix prefix, uint8_t reg, Register extra,
                  Operand rm);
  // For the opcodes whose low bit chooses between a byte and a wider size.
  void encode_sized(Size size, uint8_t code, Register reg, Operand rm);
  void encode_sized(Size size, uint8_t code, uint8_t extension, Operand rm, int trailing_bytes = 0);
  void encode_in_opcode(Size size, OpcodeMap map, uint8_t code, Register reg);
  void put_memory_operand(uint8_t reg, Memory memory, int trailing_bytes, bool is_evex = false);
  void put_operand(uint8_t reg, AnyOperand rm, int trailing_bytes);
  void put_displacement32(const Memory& memory);
  void put_immediate(Size size, Immediate immediate);
  void put_code_target(Address target);
  void put_distance(Label& label, RelocationFormat format, int32_t addend = 0);
  bool is_short_jump(const Label& target, Distance distance) const;

  bool avoids_sse_encoding_ = false;
};

}  // namespace bromo::x64
