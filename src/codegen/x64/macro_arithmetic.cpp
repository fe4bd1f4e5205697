// The operations whose Java result no single instruction gives.
#include "codegen/float_remainder.h"
#include "codegen/x64/macro_assembler.h"

namespace bromo::x64 {

using enum Condition;
using enum Size;

void MacroAssembler::float_to_integer(Size size, Register to, Precision precision,
                                      XmmRegister from) {
  cvt_float_to_int(size, to, precision, from);
  cmp(size, to, 1);  // Overflows only for the least integer.
  detour(kOverflow, {SlowPath::Kind::kSaturate, to, Memory{kNoRegister}, from, size, precision});
}

// The result is the least integer so far: right for a negative number, and the complement of what
// is right for a positive one.
void MacroAssembler::emit_saturation(const SlowPath& path) {
  const Size float_size = path.precision == Precision::kSingle ? k32 : k64;
  mov_bits(float_size, kScratch, path.from);
  not_(float_size, kScratch);
  sar(float_size, kScratch, float_size == k32 ? 31 : 63);
  movsx(k64, kScratch, k8, kScratch);
  xor_(path.size, path.reg, kScratch);
  xor_(k32, kScratch, kScratch);
  ucomis(path.precision, path.from, path.from);
  cmov(kParity, path.size, path.reg, kScratch);
}

void MacroAssembler::divide(Size size, Register divisor) {
  // The instruction faults on the least integer divided by -1.
  Label ordinary;
  Label done;
  cmp(size, divisor, -1);
  jcc(kNotEqual, ordinary, Distance::kShort);
  neg(size, rax);
  xor_(k32, rdx, rdx);
  jmp(done, Distance::kShort);
  bind(ordinary);
  sign_extend_rax(size);
  idiv(size, divisor);
  bind(done);
}

void MacroAssembler::float_remainder(Precision precision) {
  if (precision == Precision::kSingle) {
    call_leaf(codegen::remainder_of_floats);
  } else {
    call_leaf(codegen::remainder_of_doubles);
  }
}

void MacroAssembler::compare_floats(Register to, Precision precision, XmmRegister left,
                                    XmmRegister right, int unordered) {
  // A NaN reads as "below", so comparing the other way round and negating makes it 1.
  if (unordered < 0) {
    ucomis(precision, left, right);
  } else {
    ucomis(precision, right, left);
  }
  setcc(kAbove, to);
  movzx(to, k8, to);
  sbb(k32, to, 0);
  if (unordered > 0) neg(k32, to);
}

void MacroAssembler::sign_of_comparison(Register to) {
  setcc(kGreater, to);
  setcc(kLess, kScratch);
  sub(k8, to, kScratch);
  movsx(k32, to, k8, to);
}

}  // namespace bromo::x64
