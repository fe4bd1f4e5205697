// The polynomial hash of strings and arrays.
#include "codegen/intrinsics/operands.h"
#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;

constexpr uint32_t kFactor = 31;
constexpr uint32_t kInverseFactor = 0xBDEF7BDF;
static_assert(kFactor * kInverseFactor == 1);

template <uint32_t kBase>
constexpr auto kPowers = [] {
  std::array<uint32_t, 4 * kWidth + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * kBase;
  return powers;
}();

// Each lane gets the hash of the elements in its four bytes.
template <typename Element, typename V>
V hashes_of_lanes(V elements) {
  using Pairs = Vector<uint16_t, sizeof(V)>;
  const Pairs factors = Pairs{} + (1 << 8 | kFactor);
  const V pair_factors = V{} + (1 << 16 | kFactor * kFactor);
  if constexpr (std::is_same_v<Element, uint8_t>) {
    return paired_short_products(paired_byte_products(elements, viewed_as<uint32_t>(factors)),
                                 pair_factors);
  } else if constexpr (std::is_same_v<Element, int8_t>) {
    return paired_short_products(paired_byte_products(viewed_as<uint32_t>(factors), elements),
                                 pair_factors);
  } else if constexpr (std::is_same_v<Element, int16_t>) {
    return paired_short_products(elements, V{} + (1 << 16 | kFactor));
  } else if constexpr (std::is_same_v<Element, uint16_t>) {
    return (elements & 0xFFFF) * kFactor + (elements >> 16);
  } else {
    return elements;
  }
}

// Ends a hash with at most a `V` of elements. Lane i of `sums` has the hash of that lane in all the
// earlier vectors. Zeros pad the vector, and their factors are divided out.
template <typename Element, typename V>
[[gnu::always_inline]] inline uint32_t finished(V sums, const Element* elements, size_t count) {
  constexpr size_t kCount = sizeof(V) / sizeof(Element);
  const V weights = generated<V>([](size_t lane) {
    return kPowers<kFactor>[kCount - (lane + 1) * sizeof(uint32_t) / sizeof(Element)];
  });
  sums = sums * kPowers<kFactor>[kCount] +
         hashes_of_lanes<Element>(load_first<V>(elements, count * sizeof(Element)));
  return __builtin_reduce_add(sums * weights) * kPowers<kInverseFactor>[kCount - count];
}

template <typename Element>
[[gnu::noinline]] uint32_t hash_long(uint32_t hash, const Element* elements, size_t count) {
  constexpr size_t kCount = kWidth / sizeof(Element);
  const auto hashes_at = [&](size_t at) {
    return hashes_of_lanes<Element>(load<Ints>(elements + at));
  };
  Ints sums{};
  sums[kLanesOf<Ints> - 1] = hash;
  size_t at = 0;
  if (count > 4 * kCount) {
    Ints streams[] = {{}, {}, {}, sums};
    for (; at + 4 * kCount < count; at += 4 * kCount) {
      for_each(streams, [&](Ints& each, size_t offset) {
        each = each * kPowers<kFactor>[4 * kCount] + hashes_at(at + offset / sizeof(Element));
      });
    }
    sums = Ints{};
    for_each(streams, [&](Ints& each, size_t offset) {
      sums += each * kPowers<kFactor>[3 * kCount - offset / sizeof(Element)];
    });
  }
  for (; at + kCount < count; at += kCount) sums = sums * kPowers<kFactor>[kCount] + hashes_at(at);
  return finished(sums, elements + at, count - at);
}

template <typename Element, typename Stored = Element>
LeafResult hash_range(Ref array, int32_t start, int32_t count, uint32_t hash) {
  const auto* elements = range_of<Element, Stored>(array, start, count);
  if (elements == nullptr) return LeafResult::kDeclined;
  if (count * sizeof(Element) <= kShortWidth) {
    return done(hash * kPowers<kFactor>[count] +
                finished(Vector<uint32_t, kShortWidth>{}, elements, count));
  }
  return run(count, [=] { return done(hash_long(hash, elements, count)); }, array);
}

// The codes of `newarray`. Booleans stand for unsigned bytes.
enum class ElementCode : int32_t { kUnsignedByte = 4, kChar = 5, kByte = 8, kShort = 9, kInt = 10 };

LeafResult hash_code(Ref array, int32_t start, int32_t count, uint32_t hash, ElementCode code) {
  // Most are strings.
  if (code == ElementCode::kUnsignedByte) [[likely]]
    return hash_range<uint8_t>(array, start, count, hash);
  switch (code) {
    case ElementCode::kByte: return hash_range<int8_t>(array, start, count, hash);
    case ElementCode::kShort: return hash_range<int16_t>(array, start, count, hash);
    case ElementCode::kInt: return hash_range<int32_t>(array, start, count, hash);
    case ElementCode::kChar:
      return !array.is_null() && class_of(array).element_kind == ValueKind::kChar
                 ? hash_range<uint16_t>(array, start, count, hash)
                 : hash_range<uint16_t, uint8_t>(array, start, count, hash);
    default: return LeafResult::kDeclined;
  }
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable hash_code_intrinsics<kWidth>() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kArrayHashCode, hash_code, Writes::kNothing},
  };
  return kMethods;
}

}  // namespace bromo::codegen
