// The compression functions of SHA-1 and SHA-256 (FIPS 180-4), with the processor's SHA extensions.
// Each step does four rounds, and the schedule is a ring of four vectors.
#include <immintrin.h>

#include "codegen/intrinsics/kernels.h"
#include "codegen/intrinsics/sha_constants.h"
#include "codegen/intrinsics/x64/vectors.h"
#include "target/x64/cpu_features.h"

namespace bromo::codegen::kernels {
namespace {

constexpr auto kSha256Constants = [] {
  std::array<uint32_t, 64> constants{};
  for (size_t i = 0; i < constants.size(); ++i) constants[i] = kCubeRootFractions[i] >> 32;
  return constants;
}();

Vector reversed_ints(Vector value) { return _mm_shuffle_epi32(value, 0x1B); }

[[gnu::target("sha"), gnu::always_inline]] inline Vector sha1_rounds(Vector abcd, Vector words,
                                                                     int stage) {
  switch (stage) {
    case 0: return _mm_sha1rnds4_epu32(abcd, words, 0);
    case 1: return _mm_sha1rnds4_epu32(abcd, words, 1);
    case 2: return _mm_sha1rnds4_epu32(abcd, words, 2);
    default: return _mm_sha1rnds4_epu32(abcd, words, 3);
  }
}

}  // namespace

bool can_sha1_and_sha256() { return x64::cpu_features().sha; }

[[gnu::target("sha")]] void compress_sha256(uint32_t* state, const uint8_t* block) {
  const Vector dcba = reversed_ints(load(state));
  const Vector hgfe = reversed_ints(load(state + 4));
  const Vector first_abef = _mm_unpackhi_epi64(hgfe, dcba);
  const Vector first_cdgh = _mm_unpacklo_epi64(hgfe, dcba);
  Vector abef = first_abef;
  Vector cdgh = first_cdgh;
  Vector ring[4];
#pragma GCC unroll 16
  for (int step = 0; step < 16; ++step) {
    const auto ahead = [&](int distance) { return ring[(step + distance) % 4]; };
    ring[step % 4] =
        step < 4 ? reverse_bytes_of_ints(load(block + step * sizeof(Vector)))
                 : _mm_sha256msg2_epu32(_mm_add_epi32(_mm_sha256msg1_epu32(ahead(0), ahead(1)),
                                                      _mm_alignr_epi8(ahead(3), ahead(2), 4)),
                                        ahead(3));
    const Vector words = _mm_add_epi32(ahead(0), load(&kSha256Constants[4 * step]));
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, words);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(words, words));
  }
  abef = _mm_add_epi32(abef, first_abef);
  cdgh = _mm_add_epi32(cdgh, first_cdgh);
  store(state, reversed_ints(_mm_unpackhi_epi64(cdgh, abef)));
  store(state + 4, reversed_ints(_mm_unpacklo_epi64(cdgh, abef)));
}

[[gnu::target("sha")]] void compress_sha1(uint32_t* state, const uint8_t* block) {
  const Vector first_abcd = reversed_ints(load(state));
  const Vector first_e = _mm_set_epi32(state[4], 0, 0, 0);
  Vector abcd = first_abcd;
  Vector earlier = abcd;
  Vector ring[4];
#pragma GCC unroll 20
  for (int step = 0; step < 20; ++step) {
    const auto ahead = [&](int distance) { return ring[(step + distance) % 4]; };
    ring[step % 4] =
        step < 4 ? reverse_bytes(load(block + step * sizeof(Vector)))
                 : _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(ahead(0), ahead(1)) ^ ahead(2), ahead(3));
    const Vector words =
        step == 0 ? _mm_add_epi32(first_e, ahead(0)) : _mm_sha1nexte_epu32(earlier, ahead(0));
    earlier = abcd;
    abcd = sha1_rounds(abcd, words, step / 5);
  }
  store(state, reversed_ints(_mm_add_epi32(abcd, first_abcd)));
  state[4] = _mm_extract_epi32(_mm_sha1nexte_epu32(earlier, first_e), 3);
}

}  // namespace bromo::codegen::kernels
