// Sine, cosine and tangent. An angle is cut into whole steps of a table and a small remainder, and
// the addition formula joins the two.
#include <cmath>

#include "codegen/intrinsics/math/double_double.h"
#include "codegen/intrinsics/math/functions.h"

namespace bromo::math {
namespace {

constexpr int kStepBits = 7;
constexpr uint32_t kStepsPerTurn = 1 << kStepBits;
constexpr uint32_t kQuarterTurn = kStepsPerTurn / 4;

constexpr DoubleDouble kPi{0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53};
constexpr DoubleDouble kStep = kPi * DoubleDouble{2.0 / kStepsPerTurn};

// Below this, the sine and the tangent round to the angle itself.
constexpr double kTinyAngle = 0x1p-27;

// By Taylor's series in the first quarter, so that the zeros are exact.
constexpr DoubleDouble sine_of_steps(size_t steps) {
  if (steps >= 2 * kQuarterTurn) return -sine_of_steps(steps - 2 * kQuarterTurn);
  if (steps > kQuarterTurn) return sine_of_steps(2 * kQuarterTurn - steps);
  if (steps == kQuarterTurn) return {1};
  const DoubleDouble angle = kStep * DoubleDouble{static_cast<double>(steps)};
  DoubleDouble sum = angle;
  DoubleDouble term = angle;
  for (int power = 3; power < 32; power += 2) {
    term = -term * angle * angle / DoubleDouble{power * (power - 1.0)};
    sum = sum + term;
  }
  return split(sum);
}

constexpr auto kSines = tabulate<sine_of_steps, kStepsPerTurn>();

struct ReducedAngle {
  uint32_t steps;          // Modulo a turn.
  DoubleDouble remainder;  // Split, and at most half a step.
};

// The bits of 1 / (2 pi), after one word for the integer part.
constexpr uint64_t kTurnsPerRadian[] = {0,
                                        0x28be60db9391054a,
                                        0x7f09d5f47d4d3770,
                                        0x36d8a5664f10e410,
                                        0x7f9458eaf7aef158,
                                        0x6dc91b8e909374b8,
                                        0x01924bba82746487,
                                        0x3f877ac72c4a69cf,
                                        0xba208d7d4baed121,
                                        0x3a671c09ad17df90,
                                        0x4e64758e60d4ce7d,
                                        0x272117e2ef7e4a0e,
                                        0xc7fe25fff7816603,
                                        0xfbcbc462d6829b47,
                                        0xdb4d9fb3c9f2c26d,
                                        0xd3d18fd9a797fa8b,
                                        0x5d49eeb1faf97c5e,
                                        0xcf41ce7de294a4ba,
                                        0x9afed7ec47e35742,
                                        0x1580cc11bf1edaea};

// Payne and Hanek's method, for any finite angle of at least half a step. No double is nearer than
// 2^-64 of a turn to a zero of the sine or cosine, so 128 bits of the turn leave 64 significant
// ones.
[[gnu::noinline]] ReducedAngle reduce_exactly(double angle) {
  using Wide = unsigned __int128;
  const auto bits = std::bit_cast<uint64_t>(std::fabs(angle));
  constexpr uint64_t kHiddenBit = uint64_t{1} << 52;
  const Wide significand = bits % kHiddenBit + kHiddenBit;
  // The bits before this one would add only whole turns.
  const size_t first_bit = 64 + (bits >> 52) - 1075;
  const auto word = [&](size_t index) {
    const uint64_t* pair = &kTurnsPerRadian[first_bit / 64 + index];
    return static_cast<uint64_t>((Wide{pair[0]} << 64 | pair[1]) << first_bit % 64 >> 64);
  };
  Wide turn = (significand * word(0) << 64) + significand * word(1) + (significand * word(2) >> 64);
  if (angle < 0) turn = -turn;

  constexpr int kStepShift = 128 - kStepBits;
  const Wide steps = (turn + (Wide{1} << (kStepShift - 1))) >> kStepShift;
  const auto rest = static_cast<__int128>(turn - (steps << kStepShift));
  const auto high = static_cast<double>(rest);
  const DoubleDouble turns{high, static_cast<double>(rest - static_cast<__int128>(high))};
  return {static_cast<uint32_t>(steps), split(turns * kPi * DoubleDouble{0x1p-127})};
}

// Cody and Waite's method. Its error of 2^-83 is harmless unless the remainder is tiny.
[[gnu::always_inline]] inline ReducedAngle reduce(double angle) {
  constexpr double kFirst = leading_bits(kStep.high, kHalfBits);
  constexpr double kSecond = leading_bits(kStep.high - kFirst, kHalfBits);
  constexpr double kThird = (kStep.high - kFirst - kSecond) + kStep.low;
  if (std::fabs(angle) > 0x1p22) [[unlikely]]
    return reduce_exactly(angle);
  const NearestInteger steps{angle * (1 / kStep.high)};
  const DoubleDouble rest = exact_sum(angle - steps.as_double * kFirst, -steps.as_double * kSecond);
  if (std::fabs(rest.high) < 0x1p-18 && steps.as_int != 0) [[unlikely]]
    return reduce_exactly(angle);
  return {static_cast<uint32_t>(steps.as_int),
          split({rest.high, rest.low - steps.as_double * kThird})};
}

// sin(a + r) = sin a + r cos a + (cos r - 1) sin a + (sin r - r) cos a. Only the first two terms
// need more than a double. The result is not normalized.
[[gnu::always_inline]] inline DoubleDouble sine(uint32_t steps, DoubleDouble remainder) {
  const DoubleDouble sin_a = kSines[steps % kStepsPerTurn];
  const DoubleDouble cos_a = kSines[(steps + kQuarterTurn) % kStepsPerTurn];
  const double r = remainder.rounded();
  const double r2 = r * r;
  const double r4 = r2 * r2;
  const double sin_rest = r * r2 * ((-1.0 / 6 + r2 * (1.0 / 120)) - r4 * (1.0 / 5040));
  const double cos_rest = r2 * ((-0.5 + r2 * (1.0 / 24)) + r4 * (-1.0 / 720 + r2 * (1.0 / 40320)));
  const DoubleDouble sum = ordered_sum(sin_a.high, cos_a.high * remainder.high);
  const double low_parts = sum.low + sin_a.low + (cos_a.high * remainder.low + cos_a.low * r);
  return {sum.high, low_parts + (sin_a.rounded() * cos_rest + cos_a.rounded() * sin_rest)};
}

}  // namespace

double sin(double x) {
  if (std::fabs(x) < kTinyAngle) return x;
  if (!std::isfinite(x)) return x - x;
  const auto [steps, remainder] = reduce(x);
  return sine(steps, remainder).rounded();
}

double cos(double x) {
  if (!std::isfinite(x)) return x - x;
  const auto [steps, remainder] = reduce(std::fabs(x));
  return sine(steps + kQuarterTurn, remainder).rounded();
}

double tan(double x) {
  if (std::fabs(x) < kTinyAngle) return x;
  if (!std::isfinite(x)) return x - x;
  const auto [steps, remainder] = reduce(x);
  const DoubleDouble sin_x = sine(steps, remainder);
  const DoubleDouble cos_x = sine(steps + kQuarterTurn, remainder);
  // A short quotient times a short divisor is exact, and so is what that leaves of the dividend.
  const DoubleDouble divisor = split(cos_x);
  const double inverse = 1 / cos_x.rounded();
  const double quotient = leading_bits(sin_x.rounded() * inverse, kHalfBits);
  const double rest = (sin_x.high - quotient * divisor.high) + (sin_x.low - quotient * divisor.low);
  return quotient + rest * inverse;
}

}  // namespace bromo::math
