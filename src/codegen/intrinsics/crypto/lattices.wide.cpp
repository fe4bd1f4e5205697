// The number-theoretic transforms of ML-KEM (FIPS 203) and ML-DSA (FIPS 204), and their products.
//
// A result may be another member of its residue class than the Java method's, but never a larger
// one than that method may give. Nothing branches on a coefficient.
#include "codegen/intrinsics/operands.h"
#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;
using Coefficients = Vector<int32_t>;

constexpr size_t kDegree = 256;
constexpr size_t kLanes = kLanesOf<Coefficients>;
constexpr size_t kVectors = kDegree / kLanes;
using Polynomial = Coefficients[kVectors];

// `kRoot` has the order 2^(kLayers + 1) modulo `kModulus`. A factor is "scaled" if it has been
// multiplied by 2^32, which `product` divides by.
template <int32_t kModulus, int32_t kRoot, size_t kLayers>
struct Ring {
  static constexpr int32_t scaled(int64_t value) {
    const int64_t residue = (value << 32) % kModulus;
    return static_cast<int32_t>(residue > kModulus / 2 ? residue - kModulus : residue);
  }

  static constexpr int64_t power(int64_t base, size_t exponent) {
    int64_t result = 1;
    for (; exponent != 0; exponent /= 2, base = base * base % kModulus) {
      if (exponent % 2 != 0) result = result * base % kModulus;
    }
    return result;
  }

  // The factor that scales a value.
  static constexpr int32_t kScaledTwice =
      (uint64_t{1} << 32) % kModulus * (uint64_t{1} << 32) % kModulus;

  // The standards' zetas, or their inverses.
  static constexpr int32_t scaled_root(size_t index, bool is_inverse) {
    const size_t exponent = __builtin_bitreverse8(index) >> (8 - kLayers);
    return scaled(power(kRoot, is_inverse ? (2 << kLayers) - exponent : exponent));
  }

  // Montgomery's. Its size is at most kModulus / 2 more than that of the true product / 2^32.
  [[gnu::always_inline]] static Coefficients product(Coefficients left, Coefficients right) {
    constexpr uint32_t kInverse = [] {
      uint32_t inverse = 1;
      for (int bits = 1; bits < 32; bits *= 2) inverse *= 2 - kModulus * inverse;
      return inverse;
    }();
    const auto high_product = [](Coefficients a, Coefficients b) {
      using Wide = Lanes<int64_t, kLanes>;
      return __builtin_convertvector(
          __builtin_convertvector(a, Wide) * __builtin_convertvector(b, Wide) >> 32, Coefficients);
    };
    const Ints multiple = viewed_as<uint32_t>(left) * (viewed_as<uint32_t>(right) * kInverse);
    return high_product(left, right) -
           high_product(viewed_as<int32_t>(multiple), Coefficients{} + kModulus);
  }

  static Coefficients times(Coefficients value, int32_t factor) {
    return product(value, Coefficients{} + factor);
  }

  // Every layer pairs the polynomial's two halves, and rotates the bits of each index (Pease,
  // 1968). So the roots of layer n repeat after 2^n places.
  static constexpr size_t period_of(size_t layer) { return std::max(size_t{1} << layer, kLanes); }

  template <bool kIsInverse>
  static Coefficients roots_at(size_t layer, size_t vector) {
    static constexpr auto kRoots = [] {
      std::array<int32_t, kDegree + kLayers * kLanes> roots{};
      for (size_t n = 0; n < kLayers; ++n) {
        for (size_t i = 0; i < period_of(n); ++i) {
          roots[(1 << n) + n * kLanes + i] = scaled_root((1 << n) + i % (1 << n), kIsInverse);
        }
      }
      return roots;
    }();
    return load<Coefficients>(
        &kRoots[(1 << layer) + layer * kLanes + (vector * kLanes & (period_of(layer) - 1))]);
  }

  [[gnu::always_inline]] static void transform(Polynomial& all) {
#pragma GCC unroll 1
    for (size_t layer = 0; layer < kLayers; ++layer) {
#pragma GCC unroll 8
      for (size_t i = 0; i < kVectors / 2; ++i) {
        const Coefficients term = product(all[kVectors / 2 + i], roots_at<false>(layer, i));
        all[kVectors / 2 + i] = all[i] - term;
        all[i] += term;
      }
      interleave(all);
    }
    if (kLayers < 8) interleave(all);
  }

  // Leaves each coefficient 2^kLayers times too large.
  [[gnu::always_inline]] static void transform_back(Polynomial& all) {
    if (kLayers < 8) deinterleave(all);
#pragma GCC unroll 1
    for (size_t layer = kLayers; layer-- > 0;) {
      deinterleave(all);
#pragma GCC unroll 8
      for (size_t i = 0; i < kVectors / 2; ++i) {
        const Coefficients difference = all[i] - all[kVectors / 2 + i];
        all[i] += all[kVectors / 2 + i];
        all[kVectors / 2 + i] = product(difference, roots_at<true>(layer, i));
      }
    }
  }
};

using Kem = Ring<3329, 17, 7>;
using Dsa = Ring<8380417, 1753, 8>;

// The library ignores the results of all these methods.
template <typename Element>
[[gnu::always_inline]] inline LeafResult change(Ref array, auto apply) {
  auto* elements = range_of<Element>(array, 0, kDegree);
  if (elements == nullptr) return LeafResult::kDeclined;
  Polynomial all;
  for_each(all, [&](Coefficients& each, size_t offset) {
    each = converted_to<int32_t>(load<Lanes<Element, kLanes>>(elements + offset / sizeof(int32_t)));
  });
  apply(all);
  for_each(all, [&](Coefficients& each, size_t offset) {
    store(elements + offset / sizeof(int32_t), converted_to<Element>(each));
  });
  return done(1);
}

// `combine(left, right, the vector's number)` gets the arrays' bits as they are.
template <typename Element>
[[gnu::always_inline]] inline LeafResult combine_all(Ref result_array, Ref left_array,
                                                     Ref right_array, auto combine) {
  auto* result = range_of<Element>(result_array, 0, kDegree);
  const auto* left = range_of<Element>(left_array, 0, kDegree);
  const auto* right = range_of<Element>(right_array, 0, kDegree);
  if (result == nullptr || left == nullptr || right == nullptr) return LeafResult::kDeclined;
  constexpr size_t kStep = kWidth / sizeof(Element);
  for (size_t at = 0; at < kDegree; at += kStep) {
    store(result + at,
          combine(load<Coefficients>(left + at), load<Coefficients>(right + at), at / kStep));
  }
  return done(1);
}

template <typename Ring>
void scale(Polynomial& all, int32_t factor) {
  for_each(all, [&](Coefficients& each, size_t) { each = Ring::times(each, factor); });
}

LeafResult kem_transform(Ref array) {
  return change<int16_t>(array, [](Polynomial& all) {
    Kem::transform(all);
    scale<Kem>(all, Kem::scaled(1));
  });
}

LeafResult kem_transform_back(Ref array) {
  return change<int16_t>(array, [](Polynomial& all) {
    constexpr int32_t kInverseOf128 = Kem::scaled(3303);
    Kem::transform_back(all);
    scale<Kem>(all, kInverseOf128);
  });
}

// Each lane holds a polynomial of two coefficients, modulo x^2 - a root, or + that root in the next
// lane.
LeafResult kem_multiply(Ref result, Ref left, Ref right) {
  static constexpr auto kRoots = [] {
    std::array<int32_t, kDegree / 2> roots{};
    for (size_t i = 0; i < roots.size(); ++i)
      roots[i] = Kem::scaled_root(64 + i / 2, false) * (i % 2 == 0 ? 1 : -1);
    return roots;
  }();
  return combine_all<int16_t>(
      result, left, right, [](Coefficients a, Coefficients b, size_t vector) {
        const auto low_of = [](Coefficients pairs) { return pairs << 16 >> 16; };
        const Coefficients b_low = Kem::times(low_of(b), Kem::kScaledTwice);
        const Coefficients b_high = Kem::times(b >> 16, Kem::kScaledTwice);
        const Coefficients wrapped =
            Kem::product(b_high, load<Coefficients>(&kRoots[vector * kLanes]));
        const Coefficients low = Kem::times(low_of(a) * b_low + (a >> 16) * wrapped, 1);
        const Coefficients high = Kem::times(low_of(a) * b_high + (a >> 16) * b_low, 1);
        return (low & 0xFFFF) | high << 16;
      });
}

LeafResult dsa_transform(Ref array) {
  return change<int32_t>(array, [](Polynomial& all) { Dsa::transform(all); });
}

LeafResult dsa_transform_back(Ref array) {
  return change<int32_t>(array, [](Polynomial& all) { Dsa::transform_back(all); });
}

LeafResult dsa_multiply(Ref result, Ref left, Ref right) {
  return combine_all<int32_t>(result, left, right, [](Coefficients a, Coefficients b, size_t) {
    return Dsa::product(a, Dsa::times(b, Dsa::kScaledTwice));
  });
}

LeafResult dsa_scale(Ref array, int32_t factor) {
  return combine_all<int32_t>(array, array, array, [=](Coefficients a, Coefficients, size_t) {
    return Dsa::times(a, factor);
  });
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

// The ignored argument is a table of roots.
template <>
LeafTable lattice_intrinsics<kWidth>() {
  using enum Writes;
  static const LeafMethod kMethods[] = {
      LeafMethod{Intrinsic::kKemTransform, kem_transform, kHeap}.ignoring_last(1),
      LeafMethod{Intrinsic::kKemInverseTransform, kem_transform_back, kHeap}.ignoring_last(1),
      LeafMethod{Intrinsic::kKemMultiply, kem_multiply, kHeap}.ignoring_last(1),
      LeafMethod{Intrinsic::kDsaTransform, dsa_transform, kHeap}.ignoring_last(1),
      LeafMethod{Intrinsic::kDsaInverseTransform, dsa_transform_back, kHeap}.ignoring_last(1),
      {Intrinsic::kDsaMultiply, dsa_multiply, kHeap},
      {Intrinsic::kDsaScale, dsa_scale, kHeap},
  };
  return kMethods;
}

}  // namespace bromo::codegen
