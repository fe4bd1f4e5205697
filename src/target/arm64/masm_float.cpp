// Masm's floating-point operations.
#include <bit>

#include "target/masm.h"

namespace bromo {

using namespace arm64;
using enum Size;

namespace {

constexpr uint32_t bytes_of(Precision precision) { return precision == Precision::kSingle ? 4 : 8; }

FloatSize float_size_of(uint32_t bytes) {
  BROMO_ASSERT(std::has_single_bit(bytes) && bytes <= 16);
  return static_cast<FloatSize>(std::countr_zero(bytes));
}

}  // namespace

uint32_t Masm::move_float(Precision precision, FloatRegister to, FloatOperand from) {
  if (from.is(to)) return offset();
  move_vector(bytes_of(precision), to, from);
  return assembler_.last_instruction();
}

uint32_t Masm::store_float(Precision precision, Memory to, FloatRegister from) {
  store_vector(bytes_of(precision), to, from);
  return assembler_.last_instruction();
}

void Masm::clear_float(FloatRegister to) { assembler_.movi_zero(to); }

void Masm::bits_to_float(Size size, FloatRegister to, Operand from) {
  if (from.is_register()) return assembler_.fmov(size, to, from.reg());
  move_vector(1U << raw(size), to, from.memory());
}

void Masm::float_to_bits(Size size, Register to, FloatRegister from) {
  assembler_.fmov(size, to, from);
}

void Masm::float_binary(FloatBinaryOp op, Precision precision, FloatRegister to, FloatRegister left,
                        FloatOperand right) {
  constexpr FloatOp kOps[] = {FloatOp::kFadd, FloatOp::kFsub, FloatOp::kFmul, FloatOp::kFdiv};
  if (!right.is_register()) move_float(precision, kFloatTemp, right);
  assembler_.float_op(kOps[raw(op)], precision, to, left,
                      right.is_register() ? right.reg() : kFloatTemp);
}

void Masm::square_root(Precision precision, FloatRegister to, FloatRegister from) {
  assembler_.float_unary(FloatUnaryOp::kFsqrt, precision, to, from);
}

void Masm::fused_multiply_add(Precision precision, FloatRegister sum, FloatRegister left,
                              FloatRegister right) {
  assembler_.fused(FusedOp::kFmadd, precision, sum, left, right, sum);
}

void Masm::convert_float(Precision precision, FloatRegister to, FloatRegister from) {
  if (precision == Precision::kSingle) {
    assembler_.float_unary(FloatUnaryOp::kFcvtToSingle, Precision::kDouble, to, from);
  } else {
    assembler_.float_unary(FloatUnaryOp::kFcvtToDouble, Precision::kSingle, to, from);
  }
}

void Masm::half_to_float(FloatRegister to, Register from) {
  assembler_.fmov(k32, to, from);
  assembler_.fcvt_from_half(to, to);
}

void Masm::float_to_half(Register to, FloatRegister from, FloatRegister temp) {
  assembler_.float_unary(FloatUnaryOp::kFcvtToHalf, Precision::kSingle, temp, from);
  assembler_.fmov(k32, to, temp);
  assembler_.sign_extend(k32, to, k16, to);
}

void Masm::integer_to_float(Precision precision, FloatRegister to, Size size, Register from) {
  assembler_.scvtf(precision, to, size, from);
}

void Masm::truncate_float(Size size, Register to, Precision precision, FloatRegister from, Label&) {
  assembler_.to_integer(ToIntegerOp::kFcvtzs, size, to, precision, from);
}

void Masm::branch_if_nan(Precision precision, FloatRegister value, Label& target, Distance) {
  assembler_.fcmp(precision, value, value);
  assembler_.branch(Condition::kOverflow, target);
}

void Masm::compare_floats(Precision precision, Register to, FloatRegister left, FloatRegister right,
                          int unordered) {
  assembler_.fcmp(precision, left, right);
  assembler_.cset(to, Condition::kNotEqual);
  assembler_.select(SelectOp::kCsinv, k32, to, to, zr,
                    unordered < 0 ? Condition::kGreaterEqual : Condition::kNotNegative);
}

// These two also take fewer than 16 bytes. The access is their last instruction.
void Masm::move_vector(uint32_t bytes, FloatRegister to, FloatOperand from) {
  if (from.is_register()) return assembler_.mov(to, from.reg());
  const FloatSize size = float_size_of(bytes);
  assembler_.ldr(size, to, assembler_.place_of(from.memory(), raw(size)));
}

void Masm::store_vector(uint32_t bytes, Memory to, FloatRegister from) {
  BROMO_ASSERT(!to.is_below_stack());
  const FloatSize size = float_size_of(bytes);
  assembler_.str(size, from, assembler_.place_of(to, raw(size)));
}

// No vector is wider than 16 bytes.
void Masm::expect_wide_vectors() { BROMO_UNREACHABLE(); }
void Masm::drop_wide_vectors() { BROMO_UNREACHABLE(); }

}  // namespace bromo
