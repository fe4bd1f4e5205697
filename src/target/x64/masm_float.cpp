// Masm's floating-point operations.
#include "target/masm.h"

namespace bromo {

using namespace x64;
using enum Size;

uint32_t Masm::move_float(Precision precision, FloatRegister to, FloatOperand from) {
  const uint32_t access = offset();
  if (!from.is(to)) assembler_.mov_float(precision, to, from);
  return access;
}

uint32_t Masm::store_float(Precision precision, Memory to, FloatRegister from) {
  BROMO_ASSERT(!to.is_below_stack());
  const uint32_t access = offset();
  assembler_.mov_float(precision, to, from);
  return access;
}

void Masm::clear_float(FloatRegister to) { assembler_.sse(VectorOp::kXorps, to, to); }

void Masm::bits_to_float(Size size, FloatRegister to, Operand from) {
  assembler_.mov_bits(size, to, from);
}

void Masm::float_to_bits(Size size, Register to, FloatRegister from) {
  assembler_.mov_bits(size, to, from);
}

void Masm::float_binary(FloatBinaryOp op, Precision precision, FloatRegister to, FloatRegister left,
                        FloatOperand right) {
  constexpr FloatOp kOps[] = {FloatOp::kAdd, FloatOp::kSub, FloatOp::kMul, FloatOp::kDiv};
  BROMO_ASSERT(to == left || !right.is(to));
  move_float(precision, to, left);
  assembler_.float_op(kOps[raw(op)], precision, to, right);
}

void Masm::square_root(Precision precision, FloatRegister to, FloatRegister from) {
  assembler_.float_op(FloatOp::kSqrt, precision, to, from);
}

void Masm::fused_multiply_add(Precision precision, FloatRegister sum, FloatRegister left,
                              FloatRegister right) {
  assembler_.fma(precision, sum, left, right);
}

void Masm::convert_float(Precision precision, FloatRegister to, FloatRegister from) {
  assembler_.cvt_float_to_float(precision, to, from);
}

void Masm::half_to_float(FloatRegister to, Register from) {
  assembler_.mov_bits(k32, to, from);
  assembler_.avx(VectorOp::kVcvtph2ps, VectorLength::k128, to, AnyOperand{to});
}

void Masm::float_to_half(Register to, FloatRegister from, FloatRegister temp) {
  assembler_.avx(VectorOp::kVcvtps2phStore, VectorLength::k128, from, AnyOperand{temp},
                 raw(Rounding::kNearestEven));
  assembler_.mov_bits(k32, to, temp);
  assembler_.movsx(k32, to, k16, to);
}

void Masm::integer_to_float(Precision precision, FloatRegister to, Size size, Register from) {
  clear_float(to);  // Or the conversion would wait for the old value.
  assembler_.cvt_int_to_float(precision, to, size, from);
}

void Masm::truncate_float(Size size, Register to, Precision precision, FloatRegister from,
                          Label& extreme) {
  assembler_.cvt_float_to_int(size, to, precision, from);
  assembler_.cmp(size, to, 1);  // Overflows only for the least integer, which stands for failure.
  assembler_.jcc(Condition::kOverflow, extreme);
}

void Masm::branch_if_nan(Precision precision, FloatRegister value, Label& target,
                         Distance distance) {
  assembler_.ucomis(precision, value, value);
  assembler_.jcc(Condition::kParity, target, distance);
}

// A NaN reads as "below", so comparing the other way round and negating makes it 1.
void Masm::compare_floats(Precision precision, Register to, FloatRegister left, FloatRegister right,
                          int unordered) {
  if (unordered < 0) {
    assembler_.ucomis(precision, left, right);
  } else {
    assembler_.ucomis(precision, right, left);
  }
  assembler_.setcc(Condition::kAbove, to);
  assembler_.movzx(to, k8, to);
  assembler_.sbb(k32, to, 0);
  if (unordered > 0) assembler_.neg(k32, to);
}

void Masm::move_vector(uint32_t bytes, FloatRegister to, FloatOperand from) {
  if (bytes == 16) return assembler_.sse(VectorOp::kMovups, to, from);
  assembler_.avx(VectorOp::kMovups, length_for(bytes), to, from);
}

void Masm::store_vector(uint32_t bytes, Memory to, FloatRegister from) {
  if (bytes == 16) return assembler_.sse(VectorOp::kMovupsStore, from, to);
  assembler_.avx(VectorOp::kMovupsStore, length_for(bytes), from, to);
}

void Masm::expect_wide_vectors() { assembler_.avoid_sse_encoding(); }
void Masm::drop_wide_vectors() { assembler_.vzeroupper(); }

}  // namespace bromo
