// The compression functions of MD5, SHA-1 and SHA-2.
// Their rounds are unrolled, so the rotating roles of the state's words cost nothing. `opaque`
// keeps each early term of a sum off the chain that all rounds wait for.
#include <cmath>

#include "codegen/intrinsics/crypto/library_fields.h"
#include "codegen/intrinsics/crypto/sha_constants.h"
#include "codegen/intrinsics/crypto/sha_extensions.h"
#include "codegen/intrinsics/operands.h"
#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;
using enum LeafResult;

// RFC 1321.
[[gnu::always_inline]] inline void compress_md5(uint32_t* state, const uint8_t* block) {
  static const auto sines = [] {
    std::array<uint32_t, 64> all{};
    for (size_t i = 0; i < all.size(); ++i)
      all[i] = static_cast<uint32_t>(std::fabs(std::sin(i + 1.0)) * 0x1p32);
    return all;
  }();
  static constexpr int kRotations[4][4] = {
      {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  uint32_t a = state[0];
  uint32_t b = state[1];
  uint32_t c = state[2];
  uint32_t d = state[3];
#pragma GCC unroll 64
  for (int i = 0; i < 64; ++i) {
    const int indices[] = {i, 5 * i + 1, 3 * i + 5, 7 * i};
    uint32_t sum = opaque(a + sines[i] + load<uint32_t>(block + indices[i / 16] % 16 * 4));
    switch (i / 16) {
      case 0: sum += d ^ (b & (c ^ d)); break;
      case 1: sum = opaque(sum + (c & ~d)) + (b & d); break;
      case 2: sum += b ^ opaque(c ^ d); break;
      default: sum += c ^ (b | ~d);
    }
    a = std::exchange(
        d, std::exchange(c, std::exchange(b, b + std::rotl(sum, kRotations[i / 16][i % 4]))));
  }
  state[0] = opaque(state[0] + a);
  state[1] = opaque(state[1] + b);
  state[2] = opaque(state[2] + c);
  state[3] = opaque(state[3] + d);
}

using WordPair = Lanes<uint64_t, 2>;

WordPair mixed(WordPair x, int first, int second, int shift) {
  return rotated_left(x, 64 - first) ^ rotated_left(x, 64 - second) ^ x >> shift;
}

// FIPS 180-4. The schedule is made two words at a time, in vector units that the rounds leave idle.
[[gnu::always_inline]] inline void compress_sha512(uint64_t* state, const uint8_t* block) {
  WordPair ring[8];
  for_each(ring,
           [&](WordPair& each, size_t at) { each = reversed_in<8>(load<WordPair>(block + at)); });
  uint64_t words[8];
  std::memcpy(words, state, sizeof words);
  for (int first = 0; first < 80; first += 16) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      const auto ahead = [&](int pairs) { return ring[(i + pairs) % 8]; };
      const auto astride = [&](int pairs) {
        return __builtin_shufflevector(ahead(pairs), ahead(pairs + 1), 1, 2);
      };
      const WordPair inputs = ring[i] + load<WordPair>(&kCubeRootFractions[first + 2 * i]);
      ring[i] += mixed(astride(0), 1, 8, 7) + astride(4) + mixed(ahead(7), 19, 61, 6);
#pragma GCC unroll 2
      for (int half = 0; half < 2; ++half) {
        const auto word = [&](int role) -> uint64_t& { return words[(role - 2 * i - half) & 7]; };
        const uint64_t a = word(0);
        const uint64_t e = word(4);
        const uint64_t sum =
            opaque(opaque(word(7) + inputs[half]) + (word(6) ^ (e & (word(5) ^ word(6))))) +
            (std::rotr(e, 14) ^ std::rotr(e, 18) ^ std::rotr(e, 41));
        word(3) += sum;
        word(7) = opaque(sum + (word(1) ^ ((a ^ word(1)) & (word(1) ^ word(2))))) +
                  (std::rotr(a, 28) ^ std::rotr(a, 34) ^ std::rotr(a, 39));
      }
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) state[i] = opaque(state[i] + words[i]);
}

template <auto kCompress, typename Word>
[[gnu::noinline]] void compress_each(Word* state, const uint8_t* block, size_t blocks) {
  for (; blocks != 0; --blocks, block += 16 * sizeof(Word)) kCompress(state, block);
}

// A block is sixteen words.
template <typename Word, void (*kCompress)(Word*, const uint8_t*, size_t),
          linker::BootField& kState, int kStateWords>
struct Digest {
  // Takes each block that starts at `last` or before, and gives the place after them.
  static LeafResult compress_run(Ref digest, Ref array, int32_t start, int32_t last) {
    constexpr int64_t kBlockBytes = 16 * sizeof(Word);
    // A digest is several times as slow as a copy.
    constexpr size_t kWorkPerByte = 4;
    const int64_t blocks = (int64_t{last} - start + kBlockBytes) / kBlockBytes;
    const int64_t count = blocks * kBlockBytes;
    const Ref state_array = read_reference(digest, kState);
    auto* state = range_of<Word>(state_array, 0, kStateWords);
    const auto* bytes = range_of<uint8_t>(array, start, count);
    if (state == nullptr || bytes == nullptr) return kDeclined;
    const auto compress = [=] {
      kCompress(state, bytes, blocks);
      return done(start + count);
    };
    return run(count * kWorkPerByte, compress, state_array, array);
  }

  static LeafResult compress_block(Ref digest, Ref array, int32_t start) {
    return compress_run(digest, array, start, start);
  }
};

using Md5 = Digest<uint32_t, compress_each<compress_md5>, fields::md5_state, 4>;
using Sha1 = Digest<uint32_t, compress_sha1, fields::sha1_state, 5>;
using Sha256 = Digest<uint32_t, compress_sha256, fields::sha256_state, 8>;
using Sha512 = Digest<uint64_t, compress_each<compress_sha512>, fields::sha512_state, 8>;

// The others' runs go block by block, which costs them nothing. The length spares a search for a
// class that is not loaded.
LeafResult compress_sha_run(Ref digest, Ref array, int32_t start, int32_t last) {
  constexpr int32_t kSha1Bytes = 20;
  if (fields::digest_block_bytes.at<int32_t>(digest) != 64) return kDeclined;
  const int32_t length = fields::digest_bytes.at<int32_t>(digest);
  if (length == kSha1Bytes && fields::sha1_class.is_instance(digest)) {
    return Sha1::compress_run(digest, array, start, last);
  }
  return length > kSha1Bytes && fields::sha256_class.is_instance(digest)
             ? Sha256::compress_run(digest, array, start, last)
             : kDeclined;
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable digest_intrinsics<kWidth>() {
  using enum Writes;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kMd5, Md5::compress_block, kHeap},
      {Intrinsic::kSha1, Sha1::compress_block, kHeap, has_sha_extensions()},
      {Intrinsic::kSha256, Sha256::compress_block, kHeap, has_sha_extensions()},
      {Intrinsic::kSha512, Sha512::compress_block, kHeap, kHasThreeAddresses},
      {Intrinsic::kDigestBlocks, compress_sha_run, kHeap, has_sha_extensions()},
  };
  return kMethods;
}

}  // namespace bromo::codegen
