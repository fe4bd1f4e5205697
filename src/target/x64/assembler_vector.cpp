// The floating-point and vector instructions.
#include "target/x64/assembler.h"

namespace bromo::x64 {
namespace {

using enum MandatoryPrefix;
using enum OpcodeMap;

constexpr MandatoryPrefix scalar_prefix(Precision precision) {
  return precision == Precision::kSingle ? kF3 : kF2;
}

constexpr uint8_t opcode_of(VectorShift op) { return static_cast<uint8_t>(raw(op) / 8); }
constexpr uint8_t extension_of(VectorShift op) { return raw(op) % 8; }

// A vector of indices is encoded as the general register of its number would be.
Memory indexed_by(Register base, XmmRegister indices, Scale scale) {
  return {base, static_cast<Register>(indices), scale};
}

bool accepts(const VectorEncoding& encoding, AnyOperand operand) {
  return !encoding.has(operand.is_register() ? VectorEncoding::kOnlyMemory
                                             : VectorEncoding::kOnlyRegister);
}

}  // namespace

const VectorEncoding& VectorEncoding::of(VectorOp op) {
  static constexpr VectorEncoding kEncodings[] = {
#define BROMO_VECTOR_OP(name, prefix, map, opcode, traits) {prefix, map, opcode, traits},
#include "target/x64/vector_ops.inc"
#undef BROMO_VECTOR_OP
  };
  return kEncodings[raw(op)];
}

void Assembler::encode_sse(Size size, Opcode opcode, uint8_t reg, uint8_t extra, AnyOperand rm,
                           int trailing_bytes) {
  if (!avoids_sse_encoding_) return encode(size, opcode, reg, rm, trailing_bytes);
  encode_vex(opcode, size == Size::k64, VectorLength::k128, reg, extra, rm, trailing_bytes);
}

void Assembler::mov_float(Precision precision, XmmRegister to, XmmOperand from) {
  // movss and movsd would merge with, and so wait for, the destination's old value.
  if (from.is_register()) return sse(VectorOp::kMovaps, to, from);
  encode_sse(Size::k32, {0x10, k0F, scalar_prefix(precision)}, raw(to), 0, from);
}

void Assembler::mov_float(Precision precision, Memory to, XmmRegister from) {
  encode_sse(Size::k32, {0x11, k0F, scalar_prefix(precision)}, raw(from), 0, to);
}

void Assembler::mov_bits(Size size, XmmRegister to, Operand from) {
  BROMO_ASSERT(size >= Size::k32);
  encode_sse(size, {0x6e, k0F, k66}, raw(to), 0, from);
}

void Assembler::mov_bits(Size size, Operand to, XmmRegister from) {
  BROMO_ASSERT(size >= Size::k32);
  encode_sse(size, {0x7e, k0F, k66}, raw(from), 0, to);
}

void Assembler::float_op(FloatOp op, Precision precision, XmmRegister to, XmmOperand from) {
  encode_sse(Size::k32, {raw(op), k0F, scalar_prefix(precision)}, raw(to), raw(to), from);
}

void Assembler::float_op(FloatOp op, Precision precision, XmmRegister to, XmmRegister left,
                         XmmOperand right) {
  encode_vex({raw(op), k0F, scalar_prefix(precision)}, false, VectorLength::k128, raw(to),
             raw(left), right);
}

void Assembler::ucomis(Precision precision, XmmRegister left, XmmOperand right) {
  encode_sse(Size::k32, {0x2e, k0F, precision == Precision::kSingle ? kNone : k66}, raw(left), 0,
             right);
}

void Assembler::cvt_int_to_float(Precision precision, XmmRegister to, Size from_size,
                                 Operand from) {
  BROMO_ASSERT(from_size >= Size::k32);
  encode_sse(from_size, {0x2a, k0F, scalar_prefix(precision)}, raw(to), raw(to), from);
}

void Assembler::cvt_float_to_int(Size size, Register to, Precision from_precision,
                                 XmmOperand from) {
  BROMO_ASSERT(size >= Size::k32);
  encode_sse(size, {0x2c, k0F, scalar_prefix(from_precision)}, raw(to), 0, from);
}

void Assembler::cvt_float_to_float(Precision to_precision, XmmRegister to, XmmOperand from) {
  encode_sse(Size::k32, {0x5a, k0F, to_precision == Precision::kSingle ? kF2 : kF3}, raw(to),
             raw(to), from);
}

void Assembler::round(Precision precision, XmmRegister to, XmmOperand from, Rounding rounding) {
  sse(precision == Precision::kSingle ? VectorOp::kRoundss : VectorOp::kRoundsd, to, from,
      raw(rounding));
}

void Assembler::fma(Precision precision, XmmRegister sum, XmmRegister left, XmmOperand right) {
  avx(precision == Precision::kSingle ? VectorOp::kVfmadd231ss : VectorOp::kVfmadd231sd,
      VectorLength::k128, sum, left, right);
}

void Assembler::sse(VectorOp op, XmmRegister reg, AnyOperand other, uint8_t immediate) {
  const VectorEncoding& encoding = VectorEncoding::of(op);
  BROMO_ASSERT(!encoding.has(VectorEncoding::kOnlyAvx) && accepts(encoding, other));
  const bool has_immediate = encoding.has(VectorEncoding::kImmediate);
  BROMO_ASSERT(!avoids_sse_encoding_ || !encoding.has(VectorEncoding::kOnlySse));
  encode_sse(encoding.has(VectorEncoding::kWide) ? Size::k64 : Size::k32,
             {encoding.opcode, encoding.map, encoding.prefix}, raw(reg),
             encoding.has(VectorEncoding::kUnary) ? 0 : raw(reg), other, has_immediate ? 1 : 0);
  if (has_immediate) put(immediate);
}

void Assembler::sse(VectorOp op, Register to, XmmRegister from) {
  BROMO_ASSERT(VectorEncoding::of(op).has(VectorEncoding::kOnlyRegister));
  sse(op, static_cast<XmmRegister>(to), from);
}

void Assembler::sse(VectorShift op, XmmRegister value, uint8_t count) {
  encode_sse(Size::k32, {opcode_of(op), k0F, k66}, extension_of(op), raw(value), value);
  put(count);
}

void Assembler::avx(VectorOp op, VectorLength length, Masking masking, uint8_t reg, uint8_t extra,
                    AnyOperand rm, uint8_t immediate) {
  const VectorEncoding& encoding = VectorEncoding::of(op);
  BROMO_ASSERT(!encoding.has(VectorEncoding::kOnlySse) && accepts(encoding, rm));
  BROMO_ASSERT(!encoding.has(length == VectorLength::k128 ? VectorEncoding::kOnly256
                                                          : VectorEncoding::kOnly128));
  const bool has_immediate = encoding.has(VectorEncoding::kImmediate);
  const Opcode opcode{encoding.opcode, encoding.map, encoding.prefix};
  if (length == VectorLength::k512 || masking != Masking::kNone ||
      encoding.has(VectorEncoding::kOnly512)) {
    encode_evex(opcode, encoding.has(VectorEncoding::kWide | VectorEncoding::kWideIn512), length,
                masking, reg, extra, rm, has_immediate ? 1 : 0);
  } else {
    encode_vex(opcode, encoding.has(VectorEncoding::kWide), length, reg, extra, rm,
               has_immediate ? 1 : 0);
  }
  if (has_immediate) put(immediate);
}

void Assembler::avx(VectorOp op, VectorLength length, XmmRegister to, XmmRegister left,
                    AnyOperand right, uint8_t immediate) {
  BROMO_ASSERT(!VectorEncoding::of(op).has(VectorEncoding::kUnary));
  avx(op, length, Masking::kNone, raw(to), raw(left), right, immediate);
}

void Assembler::avx(VectorOp op, VectorLength length, XmmRegister reg, AnyOperand other,
                    uint8_t immediate) {
  BROMO_ASSERT(VectorEncoding::of(op).has(VectorEncoding::kUnary));
  avx(op, length, Masking::kNone, raw(reg), 0, other, immediate);
}

void Assembler::avx(VectorOp op, VectorLength length, Register to, XmmRegister from) {
  BROMO_ASSERT(VectorEncoding::of(op).has(VectorEncoding::kOnlyRegister));
  avx(op, length, Masking::kNone, raw(to), 0, from, 0);
}

void Assembler::avx(VectorShift op, VectorLength length, XmmRegister to, XmmRegister from,
                    uint8_t count) {
  const Opcode opcode{opcode_of(op), k0F, k66};
  if (length == VectorLength::k512) {
    encode_evex(opcode, op == VectorShift::kPsllq || op == VectorShift::kPsrlq, length,
                Masking::kNone, extension_of(op), raw(to), from);
  } else {
    encode_vex(opcode, false, length, extension_of(op), raw(to), from);
  }
  put(count);
}

void Assembler::gather(Size lane, VectorLength length, XmmRegister to, Register base,
                       XmmRegister indices, Scale scale) {
  encode_evex({0x90, k0F38, k66}, lane == Size::k64, length, Masking::kKeep, raw(to), 0,
              indexed_by(base, indices, scale));
}

void Assembler::scatter(Size lane, VectorLength length, XmmRegister from, Register base,
                        XmmRegister indices, Scale scale) {
  encode_evex({0xa0, k0F38, k66}, lane == Size::k64, length, Masking::kKeep, raw(from), 0,
              indexed_by(base, indices, scale));
}

void Assembler::gather(Size lane, VectorLength length, XmmRegister to, Register base,
                       XmmRegister indices, Scale scale, XmmRegister mask) {
  encode_vex({0x90, k0F38, k66}, lane == Size::k64, length, raw(to), raw(mask),
             indexed_by(base, indices, scale));
}

void Assembler::vzeroupper() {
  constexpr uint8_t kBytes[] = {0xc5, 0xf8, 0x77};
  emit_bytes(kBytes);
}

}  // namespace bromo::x64
