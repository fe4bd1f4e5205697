// The permutation of SHA-3 (FIPS 202), of one state or of two side by side.
#include "codegen/intrinsics/operands.h"
#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;
using Pair = Lanes<uint64_t, 2>;

constexpr size_t kWords = 25;

// Section 3.2.2.
constexpr auto kRotations = [] {
  std::array<int, kWords> rotations{};
  for (int step = 0, x = 1, y = 0; step < 24; ++step) {
    rotations[x + 5 * y] = (step + 1) * (step + 2) / 2 % 64;
    x = std::exchange(y, (2 * x + 3 * y) % 5);
  }
  return rotations;
}();

// Section 3.2.5: the output of a shift register, at the places 2^j - 1.
constexpr auto kRoundConstants = [] {
  std::array<uint64_t, 24> constants{};
  uint32_t bits = 1;
  for (uint64_t& constant : constants) {
    for (int j = 0; j < 7; ++j) {
      constant |= uint64_t{bits & 1} << ((1 << j) - 1);
      bits = bits << 1 ^ (bits >> 7) * 0x171;
    }
  }
  return constants;
}();

template <typename Word>
[[gnu::always_inline]] inline void permute(Word (&state)[kWords]) {
#pragma GCC unroll 1
  for (const uint64_t constant : kRoundConstants) {
    Word parities[5] = {};
    Word moved[kWords];
#pragma GCC unroll 25
    for (size_t i = 0; i < kWords; ++i) parities[i % 5] ^= state[i];
#pragma GCC unroll 25
    for (size_t i = 0; i < kWords; ++i) {
      const size_t x = i % 5;
      const size_t y = i / 5;
      const Word mixed =
          state[i] ^ (parities[(x + 4) % 5] ^ rotated_left(parities[(x + 1) % 5], 1));
      moved[y + (2 * x + 3 * y) % 5 * 5] = rotated_left(mixed, kRotations[i]);
    }
#pragma GCC unroll 25
    for (size_t i = 0; i < kWords; ++i) {
      const size_t row = i - i % 5;
      state[i] = moved[i] ^ (~moved[row + (i + 1) % 5] & moved[row + (i + 2) % 5]);
    }
    state[0] ^= constant;
  }
}

// The library ignores the result.
[[gnu::noinline]] LeafResult permute_both(Ref first_array, Ref second_array) {
  auto* first = range_of<uint64_t>(first_array, 0, kWords);
  auto* second = range_of<uint64_t>(second_array, 0, kWords);
  if (first == nullptr || second == nullptr) return LeafResult::kDeclined;
  Pair state[kWords];
#pragma GCC unroll 25
  for (size_t i = 0; i < kWords; ++i) state[i] = Pair{first[i], second[i]};
  permute(state);
#pragma GCC unroll 25
  for (size_t i = 0; i < kWords; ++i) {
    first[i] = state[i][0];
    second[i] = state[i][1];
  }
  return done(1);
}

LeafResult permute_one(Ref array) {
  // The widest vectors come with enough registers for the state, and with rotations.
  if constexpr (kWidth == 64) return permute_both(array, array);
  auto* words = range_of<uint64_t>(array, 0, kWords);
  if (words == nullptr) return LeafResult::kDeclined;
  uint64_t state[kWords];
  std::memcpy(state, words, sizeof state);
  permute(state);
  std::memcpy(words, state, sizeof state);
  return done();
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable keccak_intrinsics<kWidth>() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kKeccak, permute_one, Writes::kHeap},
      {Intrinsic::kDoubleKeccak, permute_both, Writes::kHeap},
  };
  return kMethods;
}

}  // namespace bromo::codegen
