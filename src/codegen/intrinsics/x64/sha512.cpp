// The compression function of SHA-512. Its loops are unrolled, so the rotating roles of the state's
// words cost nothing.
#include <bit>
#include <cstring>

#include "codegen/intrinsics/digest_rounds.h"
#include "codegen/intrinsics/kernels.h"
#include "codegen/intrinsics/sha_constants.h"
#include "target/x64/cpu_features.h"

namespace bromo::codegen::kernels {
namespace {

using WordPair [[gnu::vector_size(16)]] = uint64_t;

WordPair pair_at(const uint64_t* words) {
  return word_at<WordPair>(reinterpret_cast<const uint8_t*>(words), 0);
}

WordPair mixed(WordPair x, int first, int second, int shift) {
  return (x >> first | x << (64 - first)) ^ (x >> second | x << (64 - second)) ^ x >> shift;
}

}  // namespace

bool can_sha512() {
  const x64::CpuFeatures& cpu = x64::cpu_features();
  return cpu.avx2 && cpu.bmi1 && cpu.bmi2;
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

}  // namespace bromo::codegen::kernels
