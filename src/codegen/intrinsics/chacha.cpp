// The ChaCha20 block function (RFC 8439), for four consecutive blocks at once: one in each lane.
#include "codegen/intrinsics/operands.h"

namespace bromo::codegen {
namespace {

constexpr int kBlocks = 4;
constexpr int kWords = 16;
constexpr int kCounterWord = 12;
constexpr uint32_t kConstants[] = {0x61707865, 0x3320646E, 0x79622D32, 0x6B206574};

using Lanes = uint32_t __attribute__((vector_size(kBlocks * sizeof(uint32_t))));

template <int kBits>
void mix(Lanes& sum, Lanes addend, Lanes& rotated) {
  sum += addend;
  rotated ^= sum;
  rotated = rotated << kBits | rotated >> (32 - kBits);
}

[[gnu::always_inline]] inline void quarter_round(Lanes& a, Lanes& b, Lanes& c, Lanes& d) {
  mix<16>(a, b, d);
  mix<12>(c, d, b);
  mix<8>(a, b, d);
  mix<7>(c, d, b);
}

// Gives the number of bytes made.
LeafResult make_key_stream(Ref state_array, Ref stream_array) {
  const auto* state = range_of<uint32_t>(state_array, 0, kWords);
  auto* stream = range_of<uint32_t, uint8_t>(stream_array, 0, kBlocks * kWords);
  if (state == nullptr || stream == nullptr) return LeafResult::kDeclined;
  Lanes start[kWords];
  for (size_t i = 0; i < kWords; ++i) {
    start[i] = Lanes{} + (i < std::size(kConstants) ? kConstants[i] : state[i]);
  }
  start[kCounterWord] += Lanes{0, 1, 2, 3};

  Lanes x[kWords];
  std::ranges::copy(start, x);
  for (int round = 0; round < 20; round += 2) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) quarter_round(x[i], x[4 + i], x[8 + i], x[12 + i]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      quarter_round(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
    }
  }
  static_assert(std::endian::native == std::endian::little);
  for (int i = 0; i < kWords; ++i) {
    const Lanes words = x[i] + start[i];
    for (int block = 0; block < kBlocks; ++block) stream[block * kWords + i] = words[block];
  }
  return done(kBlocks * kWords * sizeof(uint32_t));
}

}  // namespace

LeafTable chacha_intrinsics() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kChaCha20Block, make_key_stream, Writes::kHeap},
  };
  return kMethods;
}

}  // namespace bromo::codegen
