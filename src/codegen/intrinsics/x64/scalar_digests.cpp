// The compression functions of MD5 (RFC 1321) and SHA-512 (FIPS 180-4). Their loops are unrolled,
// so the rotating roles of the state's words cost nothing.
#include <bit>
#include <cmath>
#include <cstring>

#include "codegen/intrinsics/digest_parts.h"
#include "target/x64/cpu_features.h"

namespace bromo::codegen {
namespace {

constinit linker::BootClass md5_class{"sun/security/provider/MD5"};
constinit linker::BootClass sha512_class{"sun/security/provider/SHA5"};
linker::BootField md5_state{md5_class, "state"};
linker::BootField sha512_state{sha512_class, "state"};

template <typename Word>
Word word_at(const uint8_t* block, int index) {
  Word word;
  std::memcpy(&word, block + index * sizeof word, sizeof word);
  return word;
}

// Keeps the compiler from moving a term of this sum onto the chain that all rounds wait for.
template <typename Word>
Word settled(Word sum) {
  asm("" : "+r"(sum));
  return sum;
}

void compress_md5(uint32_t* state, const uint8_t* block) {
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
    uint32_t sum = settled(a + sines[i] + word_at<uint32_t>(block, indices[i / 16] % 16));
    switch (i / 16) {
      case 0: sum += d ^ (b & (c ^ d)); break;
      case 1: sum = settled(sum + (c & ~d)) + (b & d); break;
      case 2: sum += b ^ settled(c ^ d); break;
      default: sum += c ^ (b | ~d);
    }
    a = std::exchange(
        d, std::exchange(c, std::exchange(b, b + std::rotl(sum, kRotations[i / 16][i % 4]))));
  }
  state[0] += a;
  state[1] += b;
  state[2] += c;
  state[3] += d;
}

using WordPair [[gnu::vector_size(16)]] = uint64_t;

WordPair pair_at(const uint64_t* words) {
  return word_at<WordPair>(reinterpret_cast<const uint8_t*>(words), 0);
}

WordPair mixed(WordPair x, int first, int second, int shift) {
  return (x >> first | x << (64 - first)) ^ (x >> second | x << (64 - second)) ^ x >> shift;
}

// The schedule is made two words at a time, in vector units that the rounds leave idle.
[[gnu::target("avx2,bmi,bmi2")]] void compress_sha512(uint64_t* state, const uint8_t* block) {
  WordPair ring[8];
  for (int i = 0; i < 8; ++i) {
    ring[i] = WordPair{__builtin_bswap64(word_at<uint64_t>(block, 2 * i)),
                       __builtin_bswap64(word_at<uint64_t>(block, 2 * i + 1))};
  }
  uint64_t words[8];
  std::memcpy(words, state, sizeof words);
  for (int first = 0; first < 80; first += 16) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      const auto ahead = [&](int pairs) { return ring[(i + pairs) % 8]; };
      const auto astride = [&](int pairs) {
        return __builtin_shufflevector(ahead(pairs), ahead(pairs + 1), 1, 2);
      };
      const WordPair inputs = ring[i] + pair_at(&kCubeRootFractions[first + 2 * i]);
      ring[i] += mixed(astride(0), 1, 8, 7) + astride(4) + mixed(ahead(7), 19, 61, 6);
#pragma GCC unroll 2
      for (int half = 0; half < 2; ++half) {
        const auto word = [&](int role) -> uint64_t& { return words[(role - 2 * i - half) & 7]; };
        const uint64_t a = word(0);
        const uint64_t e = word(4);
        const uint64_t sum =
            settled(settled(word(7) + inputs[half]) + (word(6) ^ (e & (word(5) ^ word(6))))) +
            (std::rotr(e, 14) ^ std::rotr(e, 18) ^ std::rotr(e, 41));
        word(3) += sum;
        word(7) = settled(sum + (word(1) ^ ((a ^ word(1)) & (word(1) ^ word(2))))) +
                  (std::rotr(a, 28) ^ std::rotr(a, 34) ^ std::rotr(a, 39));
      }
    }
  }
  for (int i = 0; i < 8; ++i) state[i] += words[i];
}

}  // namespace

LeafTable scalar_digest_intrinsics() {
  const x64::CpuFeatures& cpu = x64::cpu_features();
  static const LeafMethod kMethods[] = {
      {Intrinsic::kMd5, compress_block<uint32_t, compress_md5, md5_state, 4>, Writes::kHeap},
      {Intrinsic::kSha512, compress_block<uint64_t, compress_sha512, sha512_state, 8>,
       Writes::kHeap, cpu.avx2 && cpu.bmi1 && cpu.bmi2},
  };
  return kMethods;
}

}  // namespace bromo::codegen
