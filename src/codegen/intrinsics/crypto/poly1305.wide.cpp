// Poly1305 (RFC 8439). With n lanes, each lane sums every n-th block.
#include "codegen/intrinsics/operands.h"
#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;

constexpr size_t kBlockBytes = 16;
constexpr size_t kLanes = kLanesOf<Longs>;
constexpr size_t kRowBytes = kLanes * kBlockBytes;

// A number modulo 2^130 - 5, in the library's five limbs of 26 bits; or one in each lane.
template <typename V>
struct Residue {
  static constexpr size_t kLimbs = 5;
  static constexpr int kLimbBits = 26;
  static constexpr uint64_t kLimbMask = (1 << kLimbBits) - 1;

  [[gnu::always_inline]] static Residue of(auto limb_at) {
    return {limb_at(0), limb_at(1), limb_at(2), limb_at(3), limb_at(4)};
  }

  // A block has a 1 above its 128 bits.
  [[gnu::always_inline]] static Residue of_block(V low, V high) {
    return {low & kLimbMask, low >> 26 & kLimbMask, (low >> 52 | high << 12) & kLimbMask,
            high >> 14 & kLimbMask, high >> 40 | 1 << 24};
  }

  [[gnu::always_inline]] Residue operator+(const Residue& other) const {
    return of([&](size_t i) { return limbs[i] + other.limbs[i]; });
  }

  // The limbs of both have at most 28 bits, so those of the product have at most 61.
  [[gnu::always_inline]] Residue operator*(const Residue& factor) const {
    const Residue wrapped = of([&](size_t i) { return factor.limbs[i] + (factor.limbs[i] << 2); });
    Residue product{};
#pragma GCC unroll 25
    for (size_t term = 0; term < kLimbs * kLimbs; ++term) {
      const size_t i = term / kLimbs;
      const size_t k = term % kLimbs;
      product.limbs[k] += product_of_low_halves(
          limbs[i], i <= k ? factor.limbs[k - i] : wrapped.limbs[kLimbs + k - i]);
    }
    return product;
  }

  // With limbs that exceed 26 bits by very little. Two chains of carries run side by side.
  [[gnu::always_inline]] Residue carried() const {
    Residue result = *this;
#pragma GCC unroll 7
    for (const size_t i : {3, 0, 4, 1, 2, 0, 3}) {
      const V carry = result.limbs[i] >> kLimbBits;
      result.limbs[i] &= kLimbMask;
      result.limbs[(i + 1) % kLimbs] += i + 1 == kLimbs ? carry + (carry << 2) : carry;
    }
    return result;
  }

  V limbs[kLimbs];
};

using Number = Residue<uint64_t>;
using Row = Residue<Longs>;

[[gnu::always_inline]] inline Row row_at(const uint8_t* bytes) {
  const auto first = load<Longs>(bytes);
  const auto second = load<Longs>(bytes + kWidth);
  return Row::of_block(shuffled(first, second, [](size_t i) { return 2 * i; }),
                       shuffled(first, second, [](size_t i) { return 2 * i + 1; }));
}

// There is at least one row.
[[gnu::noinline]] Number add_rows(Number hash, Number key, const uint8_t* bytes, size_t rows) {
  // Lane i of `last_factors` gets the key to the power of kLanes - i, and `step` to that of kLanes.
  Row step = Row::of([&](size_t i) { return Longs{} + key.limbs[i]; });
  Row last_factors = step;
  for (size_t bit = 1; bit < kLanes; bit *= 2) {
    const auto has_bit = (generated<Longs>([](size_t i) { return kLanes - 1 - i; }) & bit) != 0;
    const Row raised = (last_factors * step).carried();
    last_factors =
        Row::of([&](size_t i) { return has_bit ? raised.limbs[i] : last_factors.limbs[i]; });
    step = (step * step).carried();
  }
  const Row double_step = (step * step).carried();
  Row sums = row_at(bytes) + Row::of([&](size_t i) { return Longs{hash.limbs[i]}; });
  if (rows % 2 == 0) sums = (sums * step + row_at(bytes + kRowBytes)).carried();
  for (size_t row = 2 - rows % 2; row < rows; row += 2) {
    const uint8_t* next = bytes + row * kRowBytes;
    sums = (row_at(next) * step + row_at(next + kRowBytes) + sums * double_step).carried();
  }
  sums = (sums * last_factors).carried();
  return Number::of([&](size_t i) { return __builtin_reduce_add(sums.limbs[i]); }).carried();
}

LeafResult add_blocks(Ref array, int32_t start, int32_t count, Ref hash_array, Ref key_array) {
  const auto* bytes = range_of<uint8_t>(array, start, count);
  auto* hash_limbs = range_of<uint64_t>(hash_array, 0, Number::kLimbs);
  const auto* key_limbs = range_of<uint64_t>(key_array, 0, Number::kLimbs);
  if (bytes == nullptr || hash_limbs == nullptr || key_limbs == nullptr) {
    return LeafResult::kDeclined;
  }
  const auto add_all = [=] {
    // Below this, the key's powers cost more than they save.
    constexpr size_t kLeastForRows = 256;
    const size_t end = count;
    const auto key = load<Number>(key_limbs);
    auto hash = load<Number>(hash_limbs);
    size_t at = 0;
    if (end >= kLeastForRows) {
      hash = add_rows(hash, key, bytes, end / kRowBytes);
      at = end / kRowBytes * kRowBytes;
    }
    for (; at + kBlockBytes <= end; at += kBlockBytes) {
      const auto block =
          Number::of_block(load<uint64_t>(bytes + at), load<uint64_t>(bytes + at + 8));
      hash = ((hash + block) * key).carried();
    }
    store(hash_limbs, hash);
    return done();
  };
  return run(count, add_all, array, hash_array, key_array);
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable poly1305_intrinsics<kWidth>() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kPoly1305, add_blocks, Writes::kHeap},
  };
  return kMethods;
}

}  // namespace bromo::codegen
