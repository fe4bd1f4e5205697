// Vectors for the C++ that is compiled once for each width (target/simd_widths.h).
//
// Only the code between BROMO_BEGIN_WIDE and BROMO_END_WIDE may use that width's instructions. It
// belongs in an unnamed namespace, and includes come before it: the linker keeps one copy of each
// inline function, and that copy has to run on every processor.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>
#include <utility>

#include "base/units.h"
#include "target/isa.h"

namespace bromo::simd {

constexpr size_t kWidth = BROMO_SIMD_WIDTH;

template <typename Lane, size_t kBytes = kWidth>
using Vector [[gnu::vector_size(kBytes)]] = Lane;
template <typename Lane, size_t kCount>
using Lanes = Vector<Lane, kCount * sizeof(Lane)>;

using Bytes = Vector<uint8_t>;
using Shorts = Vector<uint16_t>;
using Ints = Vector<uint32_t>;
using Longs = Vector<uint64_t>;

// The width for short runs. A wider vector would always lie in two cache lines.
constexpr size_t kShortWidth = std::min<size_t>(kWidth, 32);

template <typename V>
using LaneOf = std::remove_cvref_t<decltype(std::declval<V>()[0])>;
template <typename V>
constexpr size_t kLanesOf = sizeof(V) / sizeof(LaneOf<V>);

}  // namespace bromo::simd

#include BROMO_SIMD_HEADER

BROMO_BEGIN_WIDE
namespace bromo::simd {
namespace {

// --- Memory, at any alignment

template <typename V>
[[gnu::always_inline]] inline V load(const void* from) {
  V value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename V>
[[gnu::always_inline]] inline void store(void* to, V value) {
  std::memcpy(to, &value, sizeof value);
}

// --- Lanes

// The same bits, in other lanes.
template <typename Lane, typename V>
Vector<Lane, sizeof(V)> viewed_as(V value) {
  return reinterpret_cast<Vector<Lane, sizeof(V)>>(value);
}

// The same numbers, extended or truncated.
template <typename Lane, typename V>
Lanes<Lane, kLanesOf<V>> converted_to(V value) {
  return __builtin_convertvector(value, Lanes<Lane, kLanesOf<V>>);
}

// The vector whose lane i is `value_at(i)`.
template <typename V>
V generated(auto value_at) {
  return [&]<size_t... kLane>(std::index_sequence<kLane...>) {
    return V{static_cast<LaneOf<V>>(value_at(kLane))...};
  }(std::make_index_sequence<kLanesOf<V>>{});
}

// A vector of `kCount` lanes, of which lane i is lane `source(i)` of `low` followed by `high`.
template <size_t kCount, typename V, typename Source>
auto gathered(V low, V high, Source /*source*/) {
  return [&]<size_t... kLane>(std::index_sequence<kLane...>) {
    return __builtin_shufflevector(low, high, Source{}(kLane)...);
  }(std::make_index_sequence<kCount>{});
}

template <typename V>
V shuffled(V low, V high, auto source) {
  return gathered<kLanesOf<V>>(low, high, source);
}

template <typename V>
V shuffled(V value, auto source) {
  return shuffled(value, value, source);
}

// Copies of `part`, side by side.
template <size_t kBytes = kWidth, typename V>
auto repeated(V part) {
  return gathered<kBytes / sizeof(LaneOf<V>)>(part, part, [](size_t i) { return i % kLanesOf<V>; });
}

// The `kIndex`-th piece of `kBytes`.
template <size_t kBytes, size_t kIndex = 0, typename V>
auto piece_of(V value) {
  constexpr size_t kCount = kBytes / sizeof(LaneOf<V>);
  return gathered<kCount>(value, value, [](size_t i) { return kIndex * kCount + i; });
}

// The exclusive or of all pieces of `kBytes`.
template <size_t kBytes, typename V>
auto xor_of_pieces(V value) {
  if constexpr (sizeof(V) == kBytes) {
    return value;
  } else {
    return xor_of_pieces<kBytes>(piece_of<sizeof(V) / 2>(value) ^
                                 piece_of<sizeof(V) / 2, 1>(value));
  }
}

// `part`, followed by zeros.
template <size_t kBytes = kWidth, typename V>
auto padded(V part) {
  return gathered<kBytes / sizeof(LaneOf<V>)>(part, V{},
                                              [](size_t i) { return std::min(i, kLanesOf<V>); });
}

// Reverses the bytes of each piece of `kBytes`.
template <size_t kBytes, typename V>
V reversed_in(V value) {
  return reinterpret_cast<V>(
      shuffled(viewed_as<uint8_t>(value), [](size_t i) { return i ^ (kBytes - 1); }));
}

// Takes lanes from the two halves of `all` in turn. That rotates the bits of each lane's index
// left.
template <typename V, size_t kCount>
[[gnu::always_inline]] inline void interleave(V (&all)[kCount]) {
  constexpr size_t kLanes = kLanesOf<V>;
  V result[kCount];
#pragma GCC unroll 16
  for (size_t i = 0; i < kCount / 2; ++i) {
    const V low = all[i];
    const V high = all[kCount / 2 + i];
    result[2 * i] = shuffled(low, high, [](size_t at) { return at / 2 + at % 2 * kLanes; });
    result[2 * i + 1] =
        shuffled(low, high, [](size_t at) { return (kLanes + at) / 2 + at % 2 * kLanes; });
  }
  std::memcpy(all, result, sizeof all);
}

// Undoes `interleave`.
template <typename V, size_t kCount>
[[gnu::always_inline]] inline void deinterleave(V (&all)[kCount]) {
  V result[kCount];
#pragma GCC unroll 16
  for (size_t i = 0; i < kCount / 2; ++i) {
    result[i] = shuffled(all[2 * i], all[2 * i + 1], [](size_t at) { return 2 * at; });
    result[kCount / 2 + i] =
        shuffled(all[2 * i], all[2 * i + 1], [](size_t at) { return 2 * at + 1; });
  }
  std::memcpy(all, result, sizeof all);
}

// A bit for each lane of a comparison's result, the first lane's lowest.
template <typename V>
uint64_t bits_of(V holds) {
  constexpr size_t kLanes = kLanesOf<V>;
  static_assert(kLanes >= 8);
  using Bits = bool __attribute__((ext_vector_type(kLanes)));
  return __builtin_bit_cast(unsigned _BitInt(kLanes), __builtin_convertvector(holds, Bits));
}

template <typename V>
bool any_of(V holds) {
  // Without mask registers, only the bits of bytes are quick to gather.
  if constexpr (kHasMasks) {
    return bits_of(holds) != 0;
  } else {
    return bits_of(viewed_as<int8_t>(holds) < 0) != 0;
  }
}

// Calls `visit(vector, its offset in bytes)` for each of `all`, with no loop left.
template <typename V, size_t kCount>
[[gnu::always_inline]] inline void for_each(V (&all)[kCount], auto visit) {
#pragma GCC unroll 16
  for (size_t i = 0; i < kCount; ++i) [[clang::always_inline]]
    visit(all[i], i * sizeof(V));
}

// --- Parts of vectors

// Copies at most twice `kHalf` bytes. Both ends are read first, so any overlap is safe, and no
// element is torn whose size divides `bytes`.
template <size_t kHalf>
[[gnu::always_inline]] inline void copy_both_ends(void* to, const void* from, size_t bytes) {
  if (bytes >= kHalf) {
    using Half = Vector<uint8_t, kHalf>;
    const Half first = load<Half>(from);
    const Half last = load<Half>(static_cast<const uint8_t*>(from) + bytes - kHalf);
    store(to, first);
    store(static_cast<uint8_t*>(to) + bytes - kHalf, last);
  } else if constexpr (kHalf > 1) {
    copy_both_ends<kHalf / 2>(to, from, bytes);
  }
}

// The first `bytes` of a vector, followed by zeros. Only the page of those bytes need be there.
template <typename V>
[[gnu::always_inline]] inline V load_first(const void* from, size_t bytes) {
  using Part = Vector<int8_t, sizeof(V)>;
  constexpr size_t kSmallestPage = 4 * kKiB;
  if constexpr (kHasMasks) {
    return load_by_mask<V>(from, bytes);
  } else if (bytes != 0 && address_of(from) % kSmallestPage <= kSmallestPage - sizeof(V)) {
    const Part places = generated<Part>([](size_t i) { return i; });
    return reinterpret_cast<V>(load<Part>(from) & (places < static_cast<int8_t>(bytes)));
  } else {
    V value{};
    copy_both_ends<sizeof(V) / 2>(&value, from, bytes);
    return value;
  }
}

template <typename V>
[[gnu::always_inline]] inline void store_first(void* to, V value, size_t bytes) {
  if constexpr (kHasMasks) {
    store_by_mask(to, value, bytes);
  } else {
    copy_both_ends<sizeof(V) / 2>(to, &value, bytes);
  }
}

// --- Arithmetic

// Hides a number's origin from the compiler, which then cannot branch on it, regroup the sum that
// it is, or gather it into a vector.
template <typename Word>
Word opaque(Word value) {
  asm("" : "+r"(value));
  return value;
}

template <typename V>
V rotated_left(V value, int bits) {
  if constexpr (std::is_integral_v<V>) {
    return std::rotl(value, bits);
  } else {
    constexpr int kLaneBits = 8 * sizeof(LaneOf<V>);
    return value << bits | value >> (-bits & (kLaneBits - 1));
  }
}

}  // namespace
}  // namespace bromo::simd
BROMO_END_WIDE
