// The corner cases of Java's arithmetic that JavaMasm adds to Masm.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "codegen/sequences/java_masm.h"
#include "unit/target/run_generated.h"

namespace bromo::codegen {
namespace {

using enum Size;

uint64_t run(uint64_t first, uint64_t second, auto emit) {
  return run_generated<JavaMasm>({first, second}, emit,
                                 [](JavaMasm& masm) { masm.emit_slow_paths(); });
}

uint64_t converted(Size size, Precision precision, double value) {
  return run(std::bit_cast<uint64_t>(value), 0, [&](JavaMasm& masm) {
    constexpr FloatRegister kValue{0};
    masm.bits_to_float(k64, kValue, kFirst);
    if (precision == Precision::kSingle) masm.convert_float(precision, kValue, kValue);
    masm.float_to_integer(size, kResultRegister, precision, kValue);
  });
}

TEST(JavaMasm, ConversionsSaturateAndMakeZeroOfNan) {
  for (const Precision precision : {Precision::kSingle, Precision::kDouble}) {
    for (const Size size : {k32, k64}) {
      const uint64_t least = uint64_t{1} << (size == k32 ? 31 : 63);
      const auto limit = static_cast<double>(least);
      EXPECT_EQ(converted(size, precision, 2.75), 2U);
      for (const double beyond : {limit, 2 * limit, double{INFINITY}}) {
        EXPECT_EQ(converted(size, precision, beyond), least - 1);
        EXPECT_EQ(converted(size, precision, -beyond), least);
      }
      EXPECT_EQ(converted(size, precision, NAN), 0U);
      EXPECT_EQ(converted(size, precision, -NAN), 0U);
    }
  }
}

TEST(JavaMasm, TheLeastIntegerDividedByMinusOneIsItself) {
  for (const Size size : {k32, k64}) {
    const uint64_t least = uint64_t{1} << (size == k32 ? 31 : 63);
    for (const Register result : {kQuotientRegister, kRemainderRegister}) {
      const uint64_t actual = run(least, UINT64_MAX, [&](JavaMasm& masm) {
        masm.move(size, kTemporary, kSecond);
        masm.move(size, kQuotientRegister, kFirst);
        masm.divide_wrapping(size, kTemporary);
        masm.move(k64, kResultRegister, result);
      });
      EXPECT_EQ(actual, result == kQuotientRegister ? least : 0);
    }
  }
}

}  // namespace
}  // namespace bromo::codegen
