// The compression functions of MD5, SHA-1 and SHA-2.
#include <array>
#include <bit>
#include <cmath>

#include "codegen/intrinsics/digest_rounds.h"
#include "codegen/intrinsics/kernels.h"
#include "codegen/intrinsics/operands.h"
#include "linker/tables/boot_members.h"

namespace bromo::codegen {
namespace {

constinit linker::BootClass md5_class{"sun/security/provider/MD5"};
constinit linker::BootClass sha512_class{"sun/security/provider/SHA5"};
linker::BootField md5_state{md5_class, "state"};
linker::BootField sha512_state{sha512_class, "state"};
constinit linker::BootClass sha1_class{"sun/security/provider/SHA"};
constinit linker::BootClass sha256_class{"sun/security/provider/SHA2"};
linker::BootField sha1_state{sha1_class, "state"};
linker::BootField sha256_state{sha256_class, "state"};

// RFC 1321. The loop is unrolled, so the rotating roles of the state's words cost nothing.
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

// A digest's `implCompress0`. A block is sixteen words.
template <typename Word, void (*kCompress)(Word*, const uint8_t*), linker::BootField& kState,
          int kStateWords>
LeafResult compress_block(Ref digest, Ref array, int32_t start) {
  auto* state = range_of<Word>(kState.get(digest), 0, kStateWords);
  const auto* block = range_of<uint8_t>(array, start, 16 * sizeof(Word));
  if (state == nullptr || block == nullptr) return LeafResult::kDeclined;
  kCompress(state, block);
  return done();
}

}  // namespace

LeafTable digest_intrinsics() {
  const bool has_sha = kernels::can_sha1_and_sha256();
  using enum Writes;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kMd5, compress_block<uint32_t, compress_md5, md5_state, 4>, kHeap},
      {Intrinsic::kSha1, compress_block<uint32_t, kernels::compress_sha1, sha1_state, 5>, kHeap,
       has_sha},
      {Intrinsic::kSha256, compress_block<uint32_t, kernels::compress_sha256, sha256_state, 8>,
       kHeap, has_sha},
      {Intrinsic::kSha512, compress_block<uint64_t, kernels::compress_sha512, sha512_state, 8>,
       kHeap, kernels::can_sha512()},
  };
  return kMethods;
}

}  // namespace bromo::codegen
