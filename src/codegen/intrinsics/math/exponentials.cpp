// The exponential, the logarithm, powers and cube roots, each by a table and a short series (Tang,
// 1989, 1990).
#include <cmath>

#include "codegen/intrinsics/math/double_double.h"
#include "codegen/intrinsics/math/functions.h"

namespace bromo::math {
namespace {

constexpr int kFractionBits = 52;
constexpr int kTableBits = 7;
constexpr uint32_t kTableSize = 1 << kTableBits;

constexpr DoubleDouble kLn2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};

// For an exponent of a normal double.
constexpr double two_to_the(int64_t exponent) {
  return std::bit_cast<double>((exponent + 1023) << kFractionBits);
}

// A number that may lie outside the range of doubles. The significand is between 0.5 and 2.
struct Scaled {
  DoubleDouble significand;
  int64_t exponent;

  bool is_surely_normal() const { return std::abs(exponent) < 1020; }

  // Rounds only once, also to a subnormal number.
  [[gnu::always_inline]] double rounded() const {
    if (is_surely_normal()) [[likely]]
      return significand.rounded() * two_to_the(exponent);
    return rounded_near_limits(significand, exponent);
  }

 private:
  [[gnu::noinline]] static double rounded_near_limits(DoubleDouble significand, int64_t exponent) {
    if (exponent > 0) return significand.rounded() * two_to_the(exponent - 100) * 0x1p100;
    const double scale = two_to_the(exponent + 1022);
    const DoubleDouble scaled{significand.high * scale, significand.low * scale};
    if (scaled.rounded() >= 1) return scaled.rounded() * 0x1p-1022;
    // Between 1 and 2, doubles are spaced as the subnormal ones are after this scaling.
    const DoubleDouble raised = exact_sum(1, scaled.high);
    return (raised.high + (raised.low + scaled.low) - 1) * 0x1p-1022;
  }
};

// --- The exponential

constexpr DoubleDouble fractional_power_of_two(size_t index) {
  const DoubleDouble x = kLn2 * DoubleDouble{static_cast<double>(index) / kTableSize};
  DoubleDouble sum{1};
  DoubleDouble term{1};
  for (int power = 1; power < 24; ++power) {
    term = term * x / DoubleDouble{1.0 * power};
    sum = sum + term;
  }
  return sum;
}

constexpr auto kPowersOfTwo = tabulate<fractional_power_of_two, kTableSize>();

// Beyond this argument, the exponential is 0 or infinite.
constexpr double kLargestArgument = 746;

// With a relative error below 2^-59. `low` is below 2^-14.
[[gnu::always_inline]] inline Scaled exponential(double high, double low) {
  // A count of steps has 18 bits, so its product with the high part is exact.
  constexpr DoubleDouble kStep = split(kLn2 * DoubleDouble{1.0 / kTableSize}, 35);
  const NearestInteger steps{high * (kTableSize / kLn2.high)};
  const double r = (high - steps.as_double * kStep.high) + (low - steps.as_double * kStep.low);
  const double r2 = r * r;
  const DoubleDouble power = kPowersOfTwo[static_cast<uint32_t>(steps.as_int) % kTableSize];
  const double series = (r + r2 * (0.5 + r * (1.0 / 6))) + r2 * r2 * (1.0 / 24 + r * (1.0 / 120));
  return {{power.high, power.low + power.high * series}, steps.as_int >> kTableBits};
}

// --- The logarithm

// Significands are taken from here to twice this, so that there is no seam at 1.
constexpr uint64_t kLowestSignificand = std::bit_cast<uint64_t>(181.0 / 256);

// Sums and small multiples of high parts on this grid are exact.
constexpr DoubleDouble on_coarse_grid(DoubleDouble value) {
  const double high = (value.high + 0x1.8p10) - 0x1.8p10;
  return {high, (value.high - high) + value.low};
}

struct LogInterval {
  // Near the inverse of each significand of the interval. It has so few bits that
  // `significand * inverse - 1` is a double.
  double inverse;
  DoubleDouble log_of_centre;  // -log(inverse)
};

constexpr LogInterval log_interval(size_t index) {
  constexpr uint64_t kWidth = uint64_t{1} << (kFractionBits - kTableBits);
  const auto start = std::bit_cast<double>(kLowestSignificand + index * kWidth);
  if (start == 1) return {1, {}};
  const auto centre = std::bit_cast<double>(kLowestSignificand + index * kWidth + kWidth / 2);
  const double grid = centre < 1 ? kTableSize : 2 * kTableSize;
  const double inverse = NearestInteger{grid / centre}.as_double / grid;
  // log x = 2 atanh((x - 1) / (x + 1))
  const DoubleDouble ratio = DoubleDouble{1 - inverse} / DoubleDouble{1 + inverse};
  DoubleDouble sum;
  DoubleDouble term = ratio + ratio;
  for (int power = 1; power < 40; power += 2) {
    sum = sum + term / DoubleDouble{1.0 * power};
    term = term * ratio * ratio;
  }
  return {inverse, on_coarse_grid(sum)};
}

constexpr auto kLogIntervals = tabulate<log_interval, kTableSize>();

// x = 2^exponent * (1 + r) / the interval's inverse, where r is exact and below 2^-7.
struct Reduced {
  int64_t exponent;
  size_t interval;
  double r;
};

// `x` is positive and finite.
[[gnu::always_inline]] inline Reduced reduce(double x) {
  auto bits = std::bit_cast<uint64_t>(x);
  if (x < 0x1p-1022) [[unlikely]] {
    bits = std::bit_cast<uint64_t>(x * 0x1p64) - (uint64_t{64} << kFractionBits);
  }
  const uint64_t offset = bits - kLowestSignificand;
  const int64_t exponent = static_cast<int64_t>(offset) >> kFractionBits;
  const auto significand = std::bit_cast<double>(bits - (exponent << kFractionBits));
  const size_t interval = (offset >> (kFractionBits - kTableBits)) % kTableSize;
  const double inverse = kLogIntervals[interval].inverse;
  const double high = leading_bits(significand, kHalfBits);
  return {exponent, interval, (high * inverse - 1) + (significand - high) * inverse};
}

// log x = known + log(1 + r)
struct ReducedLog {
  DoubleDouble known;
  double r;
};

[[gnu::always_inline]] inline ReducedLog reduce_log(double x) {
  constexpr DoubleDouble kCoarseLn2 = on_coarse_grid(kLn2);
  const auto [exponent, interval, r] = reduce(x);
  const DoubleDouble log_of_centre = kLogIntervals[interval].log_of_centre;
  const auto octaves = static_cast<double>(exponent);
  return {{octaves * kCoarseLn2.high + log_of_centre.high,
           octaves * kCoarseLn2.low + log_of_centre.low},
          r};
}

// The terms of log(1 + r) from the third to the eighth.
double later_log_terms(double r) {
  const double r2 = r * r;
  return r * r2 *
         ((1.0 / 3 - r * 0.25) + r2 * ((0.2 - r * (1.0 / 6)) + r2 * (1.0 / 7 - r * 0.125)));
}

bool has_finite_log(double x) { return __builtin_expect(x > 0 && x < INFINITY, true); }
double special_log(double x) { return x == 0 ? -INFINITY : x < 0 ? NAN : x; }

// Precise enough to be rounded once. The absolute error is below 2^-65.
[[gnu::always_inline]] inline DoubleDouble quick_log(double x) {
  const auto [known, r] = reduce_log(x);
  const DoubleDouble sum = ordered_sum(known.high, r);
  return {sum.high, (known.low + sum.low - 0.5 * r * r) + later_log_terms(r)};
}

// With a relative error below 2^-65, since a power multiplies that by up to 746.
[[gnu::always_inline]] inline DoubleDouble precise_log(double x) {
  const auto [known, r] = reduce_log(x);
  const double high = leading_bits(r, kHalfBits);
  const DoubleDouble linear = ordered_sum(known.high, r);
  const DoubleDouble sum = ordered_sum(linear.high, -0.5 * high * high);
  const double r4 = (r * r) * (r * r);
  const double small_terms = r4 * r4 * r * (1.0 / 9 - r * 0.1) - 0.5 * (r - high) * (r + high);
  return ordered_sum(sum.high,
                     (known.low + linear.low + sum.low + small_terms) + later_log_terms(r));
}

// --- Powers

Scaled operator*(const Scaled& a, const Scaled& b) {
  const DoubleDouble product = a.significand * b.significand;
  if (product.high < 2) return {product, a.exponent + b.exponent};
  return {{product.high / 2, product.low / 2}, a.exponent + b.exponent + 1};
}

// By squaring. It is exact wherever the result could lie halfway between two doubles.
[[gnu::noinline]] double integer_power(double base, int64_t exponent) {
  int octaves = 0;
  const double fraction = std::frexp(base, &octaves);
  Scaled square{{2 * fraction}, octaves - 1};
  Scaled power{{1}, 0};
  for (int64_t rest = std::abs(exponent); rest != 0; rest >>= 1) {
    if (rest % 2 != 0) power = power * square;
    square = square * square;
  }
  if (exponent < 0) power = {DoubleDouble{1} / power.significand, -power.exponent};
  return power.rounded();
}

bool is_integer(double x) {
  return std::fabs(x) >= 0x1p52 || x == static_cast<double>(static_cast<int64_t>(x));
}

bool is_odd_integer(double x) { return is_integer(x) && !is_integer(x / 2); }

// An exponent up to this leaves the error of `quick_log` below that of `exponential`.
constexpr double kLargestSmallExponent = 32;

DoubleDouble normalized(DoubleDouble value) { return ordered_sum(value.high, value.low); }

// `base` is positive, and both are finite.
[[gnu::always_inline]] inline double positive_power(double base, double exponent) {
  if (exponent == 0.5) return __builtin_sqrt(base);
  const bool is_small = std::fabs(exponent) <= kLargestSmallExponent;
  const DoubleDouble logarithm = split(is_small ? normalized(quick_log(base)) : precise_log(base));
  const DoubleDouble factor = split({exponent});
  const double high = factor.high * logarithm.high;
  if (std::fabs(high) > kLargestArgument) return high > 0 ? INFINITY : 0;
  const Scaled power = exponential(high, factor.low * logarithm.high + exponent * logarithm.low);
  // Programs expect pow(10, n) to be the literal, so an integer power is never left in doubt.
  if (std::fabs(exponent) <= 0x1p31 && is_integer(exponent)) {
    const auto [leading, rest] = power.significand;
    const double error = 0x1.4p-58 + std::fabs(high) * 0x1p-64;
    if (leading + (rest - error) != leading + (rest + error) || !power.is_surely_normal())
      return integer_power(base, static_cast<int64_t>(exponent));
  }
  return power.rounded();
}

[[gnu::noinline]] double special_power(double base, double exponent) {
  if (exponent == 0) return 1;
  if (std::isnan(base) || std::isnan(exponent)) return base + exponent;
  const double magnitude = std::fabs(base);
  if (std::isinf(exponent) && magnitude == 1) return NAN;
  const double sign = std::signbit(base) && is_odd_integer(exponent) ? -1 : 1;
  if (std::isinf(exponent) || std::isinf(base) || base == 0) {
    return sign * ((magnitude > 1) == (exponent > 0) ? INFINITY : 0);
  }
  return is_integer(exponent) ? sign * positive_power(magnitude, exponent) : NAN;
}

// --- Cube roots

// Of 2^(index / kTableSize) / the inverse of an interval, by Newton's method.
constexpr DoubleDouble cube_root_of_centre(size_t index) {
  const DoubleDouble cube = DoubleDouble{two_to_the(static_cast<int64_t>(index / kTableSize))} /
                            DoubleDouble{kLogIntervals[index % kTableSize].inverse};
  DoubleDouble root{1.3};
  for (int step = 0; step < 8; ++step)
    root = (root + root + cube / (root * root)) / DoubleDouble{3};
  return root;
}

constexpr auto kCubeRoots = tabulate<cube_root_of_centre, 3 * size_t{kTableSize}>();

}  // namespace

double cbrt(double x) {
  constexpr int64_t kBias = 400;  // Makes each exponent positive.
  if (!has_finite_log(std::fabs(x))) return x;
  const auto [exponent, interval, r] = reduce(std::fabs(x));
  const auto biased = static_cast<uint32_t>(exponent + 3 * kBias);
  const DoubleDouble root = kCubeRoots[size_t{biased % 3} * kTableSize + interval];
  // The binomial series of (1 + r)^(1/3), less 1.
  const double r2 = r * r;
  const double series =
      r * (1.0 / 3) +
      r2 * ((r * (5.0 / 81) - 1.0 / 9) +
            r2 * ((r * (22.0 / 729) - 10.0 / 243) + r2 * (r * (374.0 / 19683) - 154.0 / 6561)));
  return (root.high + (root.low + root.high * series)) *
         std::copysign(two_to_the(biased / 3 - kBias), x);
}

double exp(double x) {
  if (std::fabs(x) <= kLargestArgument) [[likely]]
    return exponential(x, -0.0).rounded();
  return x < 0 ? 0 : x + INFINITY;
}

double log(double x) { return has_finite_log(x) ? quick_log(x).rounded() : special_log(x); }

double log10(double x) {
  constexpr DoubleDouble kFactor = split({0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57});
  if (!has_finite_log(x)) return special_log(x);
  const auto [high, low] = split(quick_log(x));
  return high * kFactor.high + (high * kFactor.low + low * kFactor.rounded());
}

double pow(double base, double exponent) {
  // The optimizer expands these two cases in line, and must give the same results.
  if (exponent == 2) return base * base;
  if (exponent == 0.5 && base > 0) return std::sqrt(base);
  const bool is_ordinary = base > 0 && base < INFINITY && std::isfinite(exponent);
  return is_ordinary ? positive_power(base, exponent) : special_power(base, exponent);
}

}  // namespace bromo::math
