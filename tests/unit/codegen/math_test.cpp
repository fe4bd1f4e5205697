// Math's functions against the C library's for long double, which has 11 more bits.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>
#include <string>

#include "codegen/intrinsics/math/functions.h"

namespace bromo {
namespace {

constexpr int kSamples = 20'000;
constexpr double kMostUlps = 0.6;

double ulps_between(double result, long double exact) {
  const auto rounded = static_cast<double>(exact);
  if (std::isnan(rounded)) return std::isnan(result) ? 0 : INFINITY;
  if (std::isinf(rounded) && result == rounded) return 0;
  const int exponent = exact == 0 ? -1022 : std::max(std::ilogb(exact), -1022);
  const auto ulps = static_cast<double>(std::ldexp(std::fabs(result - exact), 52 - exponent));
  return std::isnan(ulps) ? INFINITY : ulps;
}

class MathTest : public testing::Test {
 protected:
  double between(double low, double high) {
    return std::uniform_real_distribution{low, high}(random_);
  }
  double any_double() { return std::bit_cast<double>(random_()); }

  // Also checks that the next double's result does not move against the function.
  template <typename Draw>
  void expect_accurate(double (*ours)(double), long double (*exact)(long double), Draw draw) {
    for (int sample = 0; sample < kSamples; ++sample) {
      const double x = draw();
      const double next = std::nextafter(x, INFINITY);
      ASSERT_LE(ulps_between(ours(x), exact(x)), kMostUlps) << std::hexfloat << x;
      ASSERT_FALSE((ours(next) - ours(x)) * (exact(next) - exact(x)) < 0) << std::hexfloat << x;
    }
  }

  void expect_accurate_for_angles(double (*ours)(double), long double (*exact)(long double)) {
    for (const double size : {0.1, 7.0, 5e6}) {
      expect_accurate(ours, exact, [&] { return between(-size, size); });
    }
    expect_accurate(ours, exact, [&] { return any_double(); });
    expect_accurate(ours, exact, [&] { return std::floor(between(1, 3e6)) * (M_PI / 2); });
    // The double that is nearest to a multiple of pi / 2, and one for which glibc's tan is wrong.
    for (const double x : {0x1.6ac5b262ca1ffp849, 0x1.c4abb225260c6p964}) {
      EXPECT_LE(ulps_between(ours(x), exact(x)), kMostUlps) << std::hexfloat << x;
    }
  }

 private:
  std::mt19937_64 random_;
};

TEST_F(MathTest, Sine) { expect_accurate_for_angles(math::sin, sinl); }
TEST_F(MathTest, Cosine) { expect_accurate_for_angles(math::cos, cosl); }
TEST_F(MathTest, Tangent) { expect_accurate_for_angles(math::tan, tanl); }

TEST_F(MathTest, Exponential) {
  expect_accurate(math::exp, expl, [&] { return between(-750, 750); });
  expect_accurate(math::exp, expl, [&] { return between(-0.02, 0.02); });
  expect_accurate(math::exp, expl, [&] { return any_double(); });
}

TEST_F(MathTest, Logarithm) {
  expect_accurate(math::log, logl, [&] { return between(0.97, 1.03); });
  expect_accurate(math::log, logl, [&] { return between(0, 4); });
  expect_accurate(math::log, logl, [&] { return between(0, 0x1p-1020); });
  expect_accurate(math::log, logl, [&] { return any_double(); });
}

TEST_F(MathTest, DecimalLogarithm) {
  expect_accurate(math::log10, log10l, [&] { return between(0.97, 1.03); });
  expect_accurate(math::log10, log10l, [&] { return any_double(); });
  double power = 1;
  for (int exponent = 0; exponent <= 22; ++exponent, power *= 10)
    EXPECT_EQ(math::log10(power), exponent);
}

TEST_F(MathTest, Power) {
  const auto check = [](double x, double y) {
    EXPECT_LE(ulps_between(math::pow(x, y), powl(x, y)), kMostUlps)
        << std::hexfloat << x << ' ' << y;
  };
  for (int sample = 0; sample < kSamples; ++sample) {
    for (const double x : {between(-20, 20), between(0.98, 1.02), 1 + between(1e-15, 1e-12)}) {
      const double y = between(-750, 750) / std::log(std::fabs(x));
      check(x, y);
      check(x, std::rint(y));
      check(x, between(-40, 40));
    }
    check(any_double(), any_double());
  }
}

TEST_F(MathTest, CubeRoot) {
  expect_accurate(math::cbrt, cbrtl, [&] { return between(-9, 9); });
  expect_accurate(math::cbrt, cbrtl, [&] { return between(0, 0x1p-1020); });
  expect_accurate(math::cbrt, cbrtl, [&] { return any_double(); });
  for (int whole = -kSamples; whole <= kSamples; ++whole)
    ASSERT_EQ(math::cbrt(1.0 * whole * whole * whole), whole);
  EXPECT_TRUE(std::signbit(math::cbrt(-0.0)));
  EXPECT_EQ(math::cbrt(-INFINITY), -INFINITY);
}

TEST_F(MathTest, PowersOfTenAreTheLiterals) {
  for (int n = -325; n <= 309; ++n) {
    EXPECT_EQ(math::pow(10, n), std::strtod(("1e" + std::to_string(n)).c_str(), nullptr)) << n;
  }
}

}  // namespace
}  // namespace bromo
