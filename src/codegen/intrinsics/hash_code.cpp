// The polynomial hash of strings and arrays. Each lane sums every sixteenth element.
#include <cstring>

#include "codegen/intrinsics/operands.h"

namespace bromo::codegen {
namespace {

constexpr uint32_t kFactor = 31;
constexpr int32_t kBatch = 16;
constexpr int32_t kLanes = 4;

using Words [[gnu::vector_size(kLanes * sizeof(uint32_t))]] = uint32_t;

// From kFactor to the kBatch, down to 1.
constexpr auto kPowers = [] {
  std::array<uint32_t, kBatch + 1> powers{};
  powers.back() = 1;
  for (size_t i = kBatch; i-- > 0;) powers[i] = powers[i + 1] * kFactor;
  return powers;
}();

template <typename Element>
Words widened(const Element* from) {
  using Elements [[gnu::vector_size(kLanes * sizeof(Element))]] = Element;
  Elements elements;
  std::memcpy(&elements, from, sizeof elements);
  return __builtin_convertvector(elements, Words);
}

template <typename Element>
uint32_t hash_batches(uint32_t hash, const Element* elements, const Element* end) {
  Words sums[kBatch / kLanes] = {};
  for (; elements != end; elements += kBatch) {
    hash *= kPowers[0];
#pragma GCC unroll 4
    for (size_t i = 0; i < std::size(sums); ++i) {
      sums[i] = sums[i] * kPowers[0] + widened(elements + i * kLanes);
    }
  }
  Words total{};
#pragma GCC unroll 4
  for (size_t i = 0; i < std::size(sums); ++i) {
    total += sums[i] * widened(&kPowers[1 + i * kLanes]);
  }
  return hash + total[0] + total[1] + total[2] + total[3];
}

template <typename Element, typename Stored = Element>
LeafResult hash_range(Ref array, int32_t start, int32_t count, uint32_t hash) {
  const auto* elements = range_of<Element, Stored>(array, start, count);
  if (elements == nullptr) return LeafResult::kDeclined;
  const auto add_all = [=] {
    const int32_t batched = count / kBatch * kBatch;
    uint32_t sum = batched != 0 ? hash_batches(hash, elements, elements + batched) : hash;
    for (int32_t i = batched; i < count; ++i) sum = sum * kFactor + elements[i];
    return done(sum);
  };
  return run(count, add_all, array);
}

// The codes of `newarray`. Booleans stand for unsigned bytes.
enum class ElementCode : int32_t { kUnsignedByte = 4, kChar = 5, kByte = 8, kShort = 9, kInt = 10 };

LeafResult hash_code(Ref array, int32_t start, int32_t count, uint32_t hash, ElementCode code) {
  switch (code) {
    case ElementCode::kUnsignedByte: return hash_range<uint8_t>(array, start, count, hash);
    case ElementCode::kByte: return hash_range<int8_t>(array, start, count, hash);
    case ElementCode::kShort: return hash_range<int16_t>(array, start, count, hash);
    case ElementCode::kInt: return hash_range<int32_t>(array, start, count, hash);
    case ElementCode::kChar:
      return !array.is_null() && class_of(array).element_kind == ValueKind::kChar
                 ? hash_range<uint16_t>(array, start, count, hash)
                 : hash_range<uint16_t, uint8_t>(array, start, count, hash);
  }
  return LeafResult::kDeclined;
}

}  // namespace

LeafTable hash_code_intrinsics() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kArrayHashCode, hash_code, Writes::kNothing},
  };
  return kMethods;
}

}  // namespace bromo::codegen
