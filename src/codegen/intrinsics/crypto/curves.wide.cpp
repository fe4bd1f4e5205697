// Products in the fields of P-256 and Curve25519, on five limbs of 52 bits and in constant time.
// They use no vectors, but the wider widths bring a better multiplication.
#include "codegen/intrinsics/operands.h"
#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;

constexpr int kLimbs = 5;
constexpr int kLimbBits = 52;
constexpr int64_t kLimbMask = (int64_t{1} << kLimbBits) - 1;

using Number = std::array<int64_t, kLimbs>;

// Adds the products whose weight is that of limb `column`.
[[gnu::always_inline]] inline void add_column(__int128_t& sum, const Number& left,
                                              const Number& right, int column) {
#pragma GCC unroll 5
  for (int i = 0; i < kLimbs; ++i) {
    if (column >= i && column - i < kLimbs) sum += __int128_t{left[i]} * right[column - i];
  }
}

[[gnu::always_inline]] inline int64_t take_limb(__int128_t& sum) {
  const int64_t limb = static_cast<int64_t>(sum) & kLimbMask;
  sum >>= kLimbBits;
  return limb;
}

// Montgomery's product, divided by 2^260. The modulus is 2^256 - 2^224 + 2^192 + 2^96 - 1, so the
// multiple of it that clears a limb is that limb.
LeafResult multiply_p256(Ref left_array, Ref right_array, Ref result_array) {
  constexpr Number kModulus = {kLimbMask, (1LL << 44) - 1, 0, 1LL << 36, (1LL << 48) - (1 << 16)};
  constexpr Number kModulusPlusOne = {0, kModulus[1] + 1, 0, kModulus[3], kModulus[4]};
  const auto* left = range_of<Number, int64_t>(left_array, 0, 1);
  const auto* right = range_of<Number, int64_t>(right_array, 0, 1);
  auto* result = range_of<Number, int64_t>(result_array, 0, 1);
  if (left == nullptr || right == nullptr || result == nullptr) return LeafResult::kDeclined;
  Number multiple{};
  Number product;
  __int128_t sum = 0;
#pragma GCC unroll 9
  for (int column = 0; column < 2 * kLimbs - 1; ++column) {
    add_column(sum, *left, *right, column);
    add_column(sum, multiple, kModulusPlusOne, column);
    (column < kLimbs ? multiple[column] : product[column - kLimbs]) = take_limb(sum);
  }
  product.back() = static_cast<int64_t>(sum);

  Number reduced;
  int64_t borrow = 0;
#pragma GCC unroll 5
  for (int i = 0; i < kLimbs; ++i) {
    const int64_t difference = product[i] - kModulus[i] + borrow;
    reduced[i] = i + 1 < kLimbs ? difference & kLimbMask : difference;
    borrow = difference >> kLimbBits;
  }
  const int64_t is_negative = opaque(borrow >> 63);
#pragma GCC unroll 5
  for (int i = 0; i < kLimbs; ++i)
    (*result)[i] = opaque(reduced[i] ^ ((reduced[i] ^ product[i]) & is_negative));
  return done();
}

// The library keeps ten signed limbs of 26 bits, which a few additions may have made larger.
[[gnu::always_inline]] inline LeafResult multiply_25519(Ref left_array, Ref right_array,
                                                        Ref result_array) {
  constexpr int kHalfBits = kLimbBits / 2;
  constexpr int kTopBits = 255 - 4 * kLimbBits;
  constexpr int64_t kTwoTo255 = 19;
  constexpr int64_t kTwoTo260 = kTwoTo255 << 5;
  const auto* left_halves = range_of<int64_t>(left_array, 0, 2 * kLimbs);
  const auto* right_halves = range_of<int64_t>(right_array, 0, 2 * kLimbs);
  auto* result = range_of<int64_t>(result_array, 0, 2 * kLimbs);
  if (left_halves == nullptr || right_halves == nullptr || result == nullptr)
    return LeafResult::kDeclined;
  Number left;
  Number right;
#pragma GCC unroll 5
  for (int i = 0; i < kLimbs; ++i) {
    left[i] = left_halves[2 * i] + (left_halves[2 * i + 1] << kHalfBits);
    right[i] = right_halves[2 * i] + (right_halves[2 * i + 1] << kHalfBits);
  }
  // The high columns come first, to be folded into the low ones.
  Number high;
  __int128_t sum = 0;
#pragma GCC unroll 4
  for (int i = 0; i < kLimbs - 1; ++i) {
    add_column(sum, left, right, kLimbs + i);
    high[i] = take_limb(sum);
  }
  high.back() = static_cast<int64_t>(std::exchange(sum, 0));
  Number product;
#pragma GCC unroll 5
  for (int i = 0; i < kLimbs; ++i) {
    add_column(sum, left, right, i);
    sum += __int128_t{high[i]} * kTwoTo260;
    if (i + 1 < kLimbs) product[i] = take_limb(sum);
  }
  product.back() = static_cast<int64_t>(sum) & ((int64_t{1} << kTopBits) - 1);
  sum = (sum >> kTopBits) * kTwoTo255 + product[0];
  product[0] = take_limb(sum);
  product[1] += static_cast<int64_t>(sum);
#pragma GCC unroll 5
  for (int i = 0; i < kLimbs; ++i) {
    result[2 * i] = opaque(product[i] & ((1 << kHalfBits) - 1));
    result[2 * i + 1] = opaque(product[i] >> kHalfBits);
  }
  return done();
}

LeafResult square_25519(Ref value, Ref result) { return multiply_25519(value, value, result); }

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable curve_intrinsics<kWidth>() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kMultiplyP256, multiply_p256, Writes::kHeap},
      {Intrinsic::kMultiply25519, multiply_25519, Writes::kHeap},
      {Intrinsic::kSquare25519, square_25519, Writes::kHeap},
  };
  return kMethods;
}

}  // namespace bromo::codegen
