// AES (FIPS 197) on vectors of blocks, for the files that are compiled for each width.
#pragma once

#include "codegen/intrinsics/operands.h"
#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;

constexpr size_t kBlockBytes = 16;
using Block = Vector<uint64_t, kBlockBytes>;

// So many rounds are under way at once.
constexpr size_t kBatchVectors = 8;

// The library keeps four ints for each round and four more, each with its first byte on top. Its
// keys for decryption are those of the equivalent inverse cipher, with the last moved to the front.
template <Direction kDirection>
class Cipher {
 public:
  explicit Cipher(Ref keys)
      : keys_{range_of<uint32_t>(keys, 0, 2 * kKeyWords)},
        rounds_{keys_ == nullptr ? 0 : keys.array_length() / kKeyWords - 1} {}

  bool has_keys() const { return keys_ != nullptr; }

  template <typename V>
  V first_key() const {
    return key<V>(kFirst);
  }
  template <typename V>
  V last_key() const {
    return key<V>(kFirst == 0 ? rounds_ : 0);
  }

  template <typename V, size_t kCount>
  [[gnu::always_inline]] void apply_middle_rounds(V (&blocks)[kCount]) const {
#pragma GCC unroll 1
    for (size_t round = 1; round < rounds_; ++round) {
      const V round_key = key<V>(kFirst + round);
      for_each(blocks, [&](V& each, size_t) { each = aes_round<kDirection>(each, round_key); });
    }
  }

  template <typename V, size_t kCount>
  [[gnu::always_inline]] void apply(V (&blocks)[kCount]) const {
    const V first = first_key<V>();
    const V last = last_key<V>();
    for_each(blocks, [&](V& each, size_t) { each ^= first; });
    apply_middle_rounds(blocks);
    for_each(blocks, [&](V& each, size_t) { each = last_aes_round<kDirection>(each, last); });
  }

  // Makes `bytes` of `output`, which are whole blocks. `fill(blocks, at)` gives an array of vectors
  // what the cipher is to take at that offset, and `finish(blocks, at)` adjusts what it has made.
  // Both come before any store at or above that offset.
  [[gnu::always_inline]] void transform(uint8_t* output, size_t bytes, auto fill,
                                        auto finish) const {
    size_t at = 0;
    const auto in_batches = [&]<typename V, size_t kCount>() __attribute__((always_inline)) {
      for (V blocks[kCount]; at + sizeof blocks <= bytes; at += sizeof blocks) {
        [[clang::always_inline]] fill(blocks, at);
        apply(blocks);
        [[clang::always_inline]] finish(blocks, at);
        for_each(blocks, [&](V& each, size_t offset) { store(output + at + offset, each); });
      }
    };
    // The widest vectors come with twice the registers.
    if constexpr (kWidth == 64) in_batches.template operator()<Longs, 2 * kBatchVectors>();
    in_batches.template operator()<Longs, kBatchVectors>();
    in_batches.template operator()<Longs, 1>();
    if constexpr (kWidth > kBlockBytes) in_batches.template operator()<Block, 1>();
  }

 private:
  static constexpr size_t kKeyWords = 4;
  static constexpr size_t kFirst = kDirection == Direction::kEncrypt ? 0 : 1;

  template <typename V>
  V key(size_t index) const {
    return reversed_in<sizeof(uint32_t)>(
        repeated<sizeof(V)>(load<Block>(keys_ + kKeyWords * index)));
  }

  const uint32_t* keys_;
  size_t rounds_;
};

// Fills `blocks` with big-endian counters, from `skipped` after `first`. Its low word does not
// wrap.
template <typename V, size_t kCount>
[[gnu::always_inline]] inline void count_up(V (&blocks)[kCount], Block first, uint64_t skipped) {
  const V start = repeated<sizeof(V)>(first + Block{skipped, 0});
  for_each(blocks, [&](V& each, size_t offset) {
    each = reversed_in<kBlockBytes>(start + generated<V>([&](size_t lane) {
                                      return lane % 2 == 0 ? offset / kBlockBytes + lane / 2 : 0;
                                    }));
  });
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE
