// The operations whose Java result no operation of Masm gives.
#include "codegen/sequences/float_remainder.h"
#include "codegen/sequences/java_masm.h"

namespace bromo::codegen {

using enum Predicate;
using enum Size;

void JavaMasm::float_to_integer(Size size, Register to, Precision precision, FloatRegister from) {
  SlowPath& path = slow_paths_.emplace_back(
      SlowPath{SlowPath::Kind::kSaturate, to, Memory{kNoRegister}, from, size, precision});
  truncate_float(size, to, precision, from, path.entry);
  bind(path.resume);
  if (!path.entry.has_pending_uses()) slow_paths_.pop_back();
}

// A NaN gives 0, and any other number the end of the range that has its sign.
void JavaMasm::emit_saturation(SlowPath& path) {
  const Size float_size = path.precision == Precision::kSingle ? k32 : k64;
  move(k32, path.reg, 0);
  branch_if_nan(path.precision, path.from, path.resume);
  float_to_bits(float_size, kScratch, path.from);
  move(path.size, path.reg, path.size == k32 ? INT32_MAX : INT64_MAX);
  branch(kGreater, float_size, kScratch, 0, path.resume);
  increment(path.size, path.reg);
}

// The least integer divided by -1 is itself, which Masm's division leaves undefined.
void JavaMasm::divide_wrapping(Size size, Register divisor) {
  Label ordinary;
  Label done;
  branch(kNotEqual, size, divisor, -1, ordinary, Distance::kShort);
  negate(size, kQuotientRegister, kQuotientRegister);
  move(k32, kRemainderRegister, 0);
  jump(done, Distance::kShort);
  bind(ordinary);
  divide(size, divisor);
  bind(done);
}

void JavaMasm::float_remainder(Precision precision) {
  if (precision == Precision::kSingle) {
    call_leaf(remainder_of_floats);
  } else {
    call_leaf(remainder_of_doubles);
  }
}

}  // namespace bromo::codegen
