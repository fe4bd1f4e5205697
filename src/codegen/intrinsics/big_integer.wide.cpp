// BigInteger's products, on 64-bit limbs or else on vectors of digits. Limbs are multiplied
// column by column (Comba, 1990), in strips of a fixed height, so that no loop's length varies.
//
// Java keeps a magnitude as ints, the most significant first. Limbs have the least significant
// first.
#include <algorithm>
#include <memory>

#include "codegen/intrinsics/digit_products.h"
#include "codegen/intrinsics/operands.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using enum LeafResult;

// The limbs of one factor that a strip takes.
constexpr size_t kStrip = 4;

size_t in_whole_strips(size_t limbs) { return align_up(std::max<size_t>(limbs, 1), kStrip); }

// Has room up to the end of its last strip. A magnitude has zeros there.
class Limbs : Immovable {
 public:
  explicit Limbs(size_t count) : count_{count} {
    if (count > std::size(small_))
      large_ = std::make_unique_for_overwrite<uint64_t[]>(padded_size());
    limbs_ = large_ == nullptr ? small_ : large_.get();
  }

  Limbs(const uint32_t* magnitude, size_t ints) : Limbs{(ints + 1) / 2} {
    std::fill_n(limbs_ + padded_size() - kStrip, kStrip, 0);
    for (size_t i = 0; i < ints / 2; ++i) {
      limbs_[i] = opaque(std::rotl(load<uint64_t>(magnitude + ints - 2 * i - 2), 32));
    }
    if (ints % 2 != 0) limbs_[ints / 2] = magnitude[0];
  }

  void store(uint32_t* magnitude, size_t ints) const {
    for (size_t i = 0; i < ints / 2; ++i) {
      simd::store(magnitude + ints - 2 * i - 2, std::rotl(opaque(limbs_[i]), 32));
    }
    if (ints % 2 != 0) magnitude[0] = static_cast<uint32_t>(limbs_[ints / 2]);
  }

  size_t size() const { return count_; }
  size_t padded_size() const { return in_whole_strips(count_); }
  uint64_t& operator[](size_t index) const { return limbs_[index]; }

 private:
  size_t count_;
  uint64_t* limbs_;
  std::unique_ptr<uint64_t[]> large_;
  uint64_t small_[192];
};

// A sum of products, three limbs wide.
class Column {
 public:
  void add(__uint128_t value) { top_ += __builtin_add_overflow(sum_, value, &sum_) ? 1 : 0; }
  // A product has room for one more limb.
  void add_product(uint64_t left, uint64_t right, uint64_t addend = 0) {
    // The barriers keep the compiler from gathering carries in other registers.
    top_ = opaque(top_);
    const __uint128_t product = __uint128_t{left} * right + addend;
    add(__uint128_t{opaque(static_cast<uint64_t>(product >> 64))} << 64 |
        opaque(static_cast<uint64_t>(product)));
    top_ = opaque(top_);
  }

  uint64_t low() const { return static_cast<uint64_t>(sum_); }
  uint64_t take_low() {
    const uint64_t limb = low();
    sum_ = sum_ >> 64 | __uint128_t{std::exchange(top_, 0)} << 64;
    return limb;
  }

 private:
  __uint128_t sum_ = 0;
  uint64_t top_ = 0;
};

// Adds the product of kStrip limbs and `right` to as many limbs of `total` as both have, and
// returns the carry. `factor_at(i, limb)` gives the i-th of those limbs, knowing what `total[i]`
// has become. `high_carry` is added to `total[right.size()]`.
[[gnu::always_inline]] inline uint64_t add_strip(uint64_t* total, std::span<const uint64_t> right,
                                                 auto factor_at, uint64_t low_carry = 0,
                                                 uint64_t high_carry = 0) {
  uint64_t factors[kStrip];
  Column sum;
  const auto add_column = [&](size_t k, size_t first, size_t end) __attribute__((always_inline)) {
    if (first == end) sum.add(total[k]);
#pragma GCC unroll 4
    for (size_t i = first; i < end; ++i)
      sum.add_product(factors[i], right[k - i], i == first ? total[k] : 0);
  };
  sum.add(low_carry);
#pragma GCC unroll 4
  for (size_t k = 0; k < kStrip; ++k) {
    add_column(k, 0, k);
    factors[k] = factor_at(k, sum.low());
    sum.add_product(factors[k], right[0]);
    total[k] = sum.take_low();
  }
  for (size_t k = kStrip; k < right.size(); ++k) {
    add_column(k, 0, kStrip);
    total[k] = sum.take_low();
  }
  sum.add(high_carry);
#pragma GCC unroll 4
  for (size_t i = 0; i < kStrip; ++i) {
    add_column(right.size() + i, i + 1, kStrip);
    total[right.size() + i] = sum.take_low();
  }
  return sum.low();
}

auto limbs_from(const uint64_t* first) {
  return [=](size_t i, uint64_t /*limb*/) { return first[i]; };
}

// For these two, `product` starts as zero.
void multiply(const Limbs& product, const Limbs& left, const Limbs& right) {
  for (size_t i = 0; i < left.size(); i += kStrip)
    add_strip(&product[i], {&right[0], right.padded_size()}, limbs_from(&left[i]));
}

void square(const Limbs& product, const Limbs& value) {
  const size_t count = value.padded_size();
  for (size_t i = kStrip; i < count; i += kStrip)
    add_strip(&product[2 * i - kStrip], {&value[i], count - i}, limbs_from(&value[i - kStrip]));
  for (size_t i = 2 * count - 1; i > 0; --i) product[i] = product[i] << 1 | product[i - 1] >> 63;
  uint64_t carry = 0;
  for (size_t i = 0; i < count; i += kStrip)
    carry = add_strip(&product[2 * i], {&value[i], kStrip}, limbs_from(&value[i]), carry);
}

bool is_below(const Limbs& left, const Limbs& right) {
  size_t i = right.size() - 1;
  while (i > 0 && left[i] == right[i]) --i;
  return left[i] < right[i];
}

// Returns the borrow.
uint64_t subtract(const Limbs& from, const Limbs& amount) {
  uint64_t borrow = 0;
  for (size_t i = 0; i < amount.size(); ++i) {
    const __uint128_t difference = __uint128_t{from[i]} - amount[i] - borrow;
    from[i] = static_cast<uint64_t>(difference);
    borrow = static_cast<uint64_t>(difference >> 127);
  }
  return borrow;
}

// `carry` is the limb above the value's, which has as many as the modulus.
void finish_reduction(const Limbs& value, uint64_t carry, const Limbs& modulus) {
  while (carry != 0 || !is_below(value, modulus)) carry -= subtract(value, modulus);
}

// Leaves value / 2^(64 * limbs of the modulus), modulo that, in the low half of `value`.
// `inverse` is -1 / modulus, modulo one limb.
void reduce(const Limbs& value, const Limbs& modulus, uint64_t inverse) {
  const size_t count = modulus.size();
  uint64_t carry = 0;
  for (size_t i = 0; i < count; i += kStrip) {
    const auto cancelling = [=](size_t k, uint64_t limb) {
      return i + k < count ? limb * inverse : 0;
    };
    carry = add_strip(&value[i], {&modulus[0], modulus.padded_size()}, cancelling, 0, carry);
  }
  if (count != modulus.padded_size()) carry = value[2 * count];
  std::copy_n(&value[count], count, &value[0]);
  finish_reduction(value, carry, modulus);
}

// Calls `finish` with the product of two magnitudes.
void with_product(const uint32_t* left, int32_t left_ints, const uint32_t* right,
                  int32_t right_ints, auto finish) {
  const Limbs first{left, static_cast<size_t>(left_ints)};
  const Limbs product{first.padded_size() + in_whole_strips((right_ints + 1) / 2)};
  std::fill_n(&product[0], product.size(), 0);
  if (left == right && left_ints == right_ints) {
    square(product, first);
  } else {
    multiply(product, first, Limbs{right, static_cast<size_t>(right_ints)});
  }
  finish(product);
}

// With fewer ints, making digits costs more than it saves.
constexpr size_t kLeastIntsForDigits = 20;

// These two give false if the product is better made of limbs.
template <typename V = Longs>
bool multiply_by_digits(std::span<const uint32_t> left, std::span<const uint32_t> right,
                        uint32_t* result) {
  constexpr size_t kMostInts = 3000;
  if constexpr (kHasDigitProducts) {
    const size_t shorter = std::min(left.size(), right.size());
    if (shorter < kLeastIntsForDigits || shorter > kMostInts) return false;
    const size_t count = (vectors_for(left.size()) + vectors_for(right.size())) * kDigitLanes;
    const Limbs work{count + 2 * kDigitLanes};
    const Limbs columns{count};
    multiply_digits<V>(left, right, &work[0], &columns[0]);
    pack_columns(&columns[0], count, &work[0]);
    work.store(result, left.size() + right.size());
  }
  return kHasDigitProducts;
}

template <typename V = Longs>
bool montgomery_by_digits(const uint32_t* left, const uint32_t* right, const uint32_t* modulus,
                          size_t ints, uint64_t inverse, uint32_t* result) {
  constexpr size_t kMostVectors = 10;
  if constexpr (kHasDigitProducts) {
    const size_t vectors = vectors_for(ints + 1);
    if (ints < kLeastIntsForDigits || vectors > kMostVectors) return false;
    const auto multiply = vectors <= 3   ? montgomery_digits<V, 3>
                          : vectors == 4 ? montgomery_digits<V, 4>
                          : vectors == 5 ? montgomery_digits<V, 5>
                          : vectors <= 8 ? montgomery_digits<V, 8>
                                         : montgomery_digits<V, kMostVectors>;
    uint64_t columns[kMostVectors * kDigitLanes];
    multiply({left, ints}, {right, ints}, {modulus, ints}, inverse, columns);
    const Limbs product{std::size(columns)};
    pack_columns(columns, vectors * kDigitLanes, &product[0]);
    finish_reduction(product, product[ints / 2] & UINT32_MAX, Limbs{modulus, ints});
    product.store(result, ints);
  }
  return kHasDigitProducts;
}

// For factors of at most `kLimbs` limbs. With every loop unrolled, the limbs stay in registers.
template <size_t kLimbs>
[[gnu::always_inline]] inline void multiply_short(std::span<const uint32_t> left,
                                                  std::span<const uint32_t> right,
                                                  std::span<uint32_t> result) {
  const auto limb_of = [](std::span<const uint32_t> magnitude, size_t i) -> uint64_t {
    if (2 * i + 1 < magnitude.size())
      return std::rotl(load<uint64_t>(&magnitude[magnitude.size() - 2 * i - 2]), 32);
    return 2 * i < magnitude.size() ? magnitude[0] : 0;
  };
  uint64_t first[kLimbs];
  uint64_t second[kLimbs];
#pragma GCC unroll 8
  for (size_t i = 0; i < kLimbs; ++i) {
    first[i] = limb_of(left, i);
    second[i] = limb_of(right, i);
  }
  Column sum;
#pragma GCC unroll 8
  for (size_t k = 0; k < 2 * kLimbs; ++k) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kLimbs; ++i) {
      if (k - i < kLimbs) sum.add(__uint128_t{first[i]} * second[k - i]);
    }
    const uint64_t limb = sum.take_low();
    if (2 * k + 1 < result.size()) {
      simd::store(&result[result.size() - 2 * k - 2], std::rotl(limb, 32));
    } else if (2 * k < result.size()) {
      result[0] = static_cast<uint32_t>(limb);
    }
  }
}

LeafResult multiply_to_length(Ref x, int32_t x_ints, Ref y, int32_t y_ints, Ref z) {
  const auto* left = range_of<uint32_t>(x, 0, x_ints);
  const auto* right = range_of<uint32_t>(y, 0, y_ints);
  auto* result = range_of<uint32_t>(z, 0, int64_t{x_ints} + y_ints);
  if (left == nullptr || right == nullptr || result == nullptr) return kDeclined;
  if (const int32_t longer = std::max(x_ints, y_ints); longer <= 8) {
    const std::span first{left, left + x_ints};
    const std::span second{right, right + y_ints};
    const std::span product{result, first.size() + second.size()};
    longer <= 4 ? multiply_short<2>(first, second, product)
                : multiply_short<4>(first, second, product);
    return done(z.bits());
  }
  const auto multiply_all = [=] {
    if (multiply_by_digits({left, left + x_ints}, {right, right + y_ints}, result))
      return done(z.bits());
    with_product(left, x_ints, right, y_ints,
                 [&](const Limbs& product) { product.store(result, x_ints + y_ints); });
    return done(z.bits());
  };
  return run(size_t{1} * x_ints * y_ints / 2, multiply_all, x, y, z);
}

LeafResult square_to_length(Ref x, int32_t ints, Ref z, int32_t z_ints) {
  return z_ints == 2 * int64_t{ints} ? multiply_to_length(x, ints, x, ints, z) : kDeclined;
}

LeafResult montgomery_multiply(Ref a, Ref b, Ref n, int32_t ints, uint64_t inverse, Ref z) {
  const auto* left = range_of<uint32_t>(a, 0, ints);
  const auto* right = range_of<uint32_t>(b, 0, ints);
  const auto* modulus = range_of<uint32_t>(n, 0, ints);
  auto* result = range_of<uint32_t>(z, 0, ints);
  if (left == nullptr || right == nullptr || modulus == nullptr || result == nullptr || ints == 0 ||
      ints % 2 != 0) {
    return kDeclined;
  }
  if (montgomery_by_digits(left, right, modulus, ints, inverse, result)) return done(z.bits());
  with_product(left, ints, right, ints, [&](const Limbs& product) {
    reduce(product, Limbs{modulus, static_cast<size_t>(ints)}, inverse);
    product.store(result, ints);
  });
  return done(z.bits());
}

LeafResult montgomery_square(Ref a, Ref n, int32_t ints, uint64_t inverse, Ref z) {
  return montgomery_multiply(a, a, n, ints, inverse, z);
}

// Returns what is still to be subtracted from the next word.
template <typename Word>
uint64_t subtract_product(Word& from, Word word, uint32_t factor, uint64_t carry) {
  const __uint128_t product = __uint128_t{word} * factor;
  auto rest = static_cast<uint64_t>(product >> 8 * sizeof(Word));
  // The carry comes last, since each word waits for it.
  rest += __builtin_sub_overflow(from, static_cast<Word>(product), &from) ? 1 : 0;
  rest = opaque(rest);
  return rest + (__builtin_sub_overflow(from, static_cast<Word>(carry), &from) ? 1 : 0);
}

// A step of long division: takes `factor` times the divisor from the ints of the remainder that
// follow `offset`, and gives the borrow.
LeafResult subtract_multiple(Ref remainder, Ref divisor, uint32_t factor, int32_t ints,
                             int32_t offset) {
  auto* from = range_of<uint32_t>(remainder, int64_t{offset} + 1, ints);
  const auto* amount = range_of<uint32_t>(divisor, 0, ints);
  if (from == nullptr || amount == nullptr || remainder == divisor) return kDeclined;
  const auto subtract_all = [=] {
    uint64_t carry = 0;
    int64_t i = ints - 2;
    for (; i >= 0; i -= 2) {
      uint64_t limb = std::rotl(load<uint64_t>(from + i), 32);
      carry = subtract_product(limb, std::rotl(load<uint64_t>(amount + i), 32), factor, carry);
      simd::store(from + i, std::rotl(limb, 32));
    }
    return done(i == -1 ? subtract_product(from[0], amount[0], factor, carry) : carry);
  };
  return run(ints * sizeof(uint32_t), subtract_all, remainder, divisor);
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable big_integer_intrinsics<kWidth>() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kMultiplyToLength, multiply_to_length, Writes::kHeap},
      {Intrinsic::kSquareToLength, square_to_length, Writes::kHeap},
      {Intrinsic::kMontgomeryMultiply, montgomery_multiply, Writes::kHeap},
      {Intrinsic::kMontgomerySquare, montgomery_square, Writes::kHeap},
      {Intrinsic::kSubtractMultiple, subtract_multiple, Writes::kHeap},
  };
  return kMethods;
}

}  // namespace bromo::codegen
