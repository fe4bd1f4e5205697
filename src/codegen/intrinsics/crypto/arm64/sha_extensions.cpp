// The compression functions of SHA-1 and SHA-256 (FIPS 180-4), with the Cryptographic Extension.
// A step does four rounds, and then makes the words for the fourth step after it.
#include "codegen/intrinsics/crypto/sha_extensions.h"

#include <arm_neon.h>

#include <utility>

#include "codegen/intrinsics/crypto/sha_constants.h"
#include "target/arm64/cpu_features.h"

namespace bromo::codegen {
namespace {

constexpr size_t kBlockBytes = 64;

std::array<uint32x4_t, 4> words_of(const uint8_t* block) {
  std::array<uint32x4_t, 4> words;
  for (size_t i = 0; i < words.size(); ++i)
    words[i] = vreinterpretq_u32_u8(vrev32q_u8(vld1q_u8(block + i * sizeof(uint32x4_t))));
  return words;
}

}  // namespace

bool has_sha_extensions() { return arm64::cpu_features().sha1 && arm64::cpu_features().sha256; }

[[gnu::target("sha2")]] void compress_sha256(uint32_t* state, const uint8_t* block, size_t blocks) {
  uint32x4x2_t sums = vld1q_u32_x2(state);
  for (; blocks != 0; --blocks, block += kBlockBytes) {
    auto [now, next, third, last] = words_of(block);
    auto [abcd, efgh] = sums.val;
#pragma GCC unroll 16
    for (size_t step = 0; step < 16; ++step) {
      const uint32x4_t inputs = now + vld1q_u32(&kSha256Constants[4 * step]);
      const uint32x4_t earlier = std::exchange(abcd, vsha256hq_u32(abcd, efgh, inputs));
      efgh = vsha256h2q_u32(efgh, earlier, inputs);
      const uint32x4_t made = vsha256su1q_u32(vsha256su0q_u32(now, next), third, last);
      now = std::exchange(next, std::exchange(third, std::exchange(last, made)));
    }
    sums.val[0] += abcd;
    sums.val[1] += efgh;
  }
  vst1q_u32_x2(state, sums);
}

[[gnu::target("sha2")]] void compress_sha1(uint32_t* state, const uint8_t* block, size_t blocks) {
  constexpr uint32_t kStageConstants[] = {0x5A827999, 0x6ED9EBA1, 0x8F1BBCDC, 0xCA62C1D6};
  uint32x4_t sums = vld1q_u32(state);
  uint32_t last_sum = state[4];
  for (; blocks != 0; --blocks, block += kBlockBytes) {
    auto [now, next, third, last] = words_of(block);
    uint32x4_t abcd = sums;
    uint32_t e = last_sum;
#pragma GCC unroll 20
    for (size_t step = 0; step < 20; ++step) {
      const size_t stage = step / 5;
      const uint32x4_t inputs = now + kStageConstants[stage];
      const uint32_t earlier = std::exchange(e, vsha1h_u32(abcd[0]));
      abcd = stage == 0   ? vsha1cq_u32(abcd, earlier, inputs)
             : stage == 2 ? vsha1mq_u32(abcd, earlier, inputs)
                          : vsha1pq_u32(abcd, earlier, inputs);
      const uint32x4_t made = vsha1su1q_u32(vsha1su0q_u32(now, next, third), last);
      now = std::exchange(next, std::exchange(third, std::exchange(last, made)));
    }
    sums += abcd;
    last_sum += e;
  }
  vst1q_u32(state, sums);
  state[4] = last_sum;
}

}  // namespace bromo::codegen
