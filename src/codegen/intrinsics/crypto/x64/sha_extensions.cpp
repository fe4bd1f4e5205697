// The compression functions of SHA-1 and SHA-256 (FIPS 180-4), with the processor's SHA extensions.
// Each step does four rounds, and the schedule is a ring of four vectors.
#include "codegen/intrinsics/crypto/sha_extensions.h"

#include <immintrin.h>

#include "codegen/intrinsics/crypto/sha_constants.h"
#include "target/x64/cpu_features.h"

namespace bromo::codegen {
namespace {

using Vector = __m128i;

constexpr size_t kBlockBytes = 64;

Vector load(const void* from) { return _mm_loadu_si128(static_cast<const Vector*>(from)); }
void store(void* to, Vector value) { _mm_storeu_si128(static_cast<Vector*>(to), value); }

Vector reverse_bytes(Vector value) {
  return _mm_shuffle_epi8(value, _mm_set_epi64x(0x0001020304050607, 0x08090A0B0C0D0E0F));
}
Vector reverse_bytes_of_ints(Vector value) {
  return _mm_shuffle_epi8(value, _mm_set_epi64x(0x0C0D0E0F08090A0B, 0x0405060700010203));
}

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

bool has_sha_extensions() { return x64::cpu_features().sha; }

[[gnu::target("sha")]] void compress_sha256(uint32_t* state, const uint8_t* block, size_t blocks) {
  const Vector dcba = reversed_ints(load(state));
  const Vector hgfe = reversed_ints(load(state + 4));
  Vector abef = _mm_unpackhi_epi64(hgfe, dcba);
  Vector cdgh = _mm_unpacklo_epi64(hgfe, dcba);
  for (; blocks != 0; --blocks, block += kBlockBytes) {
    const Vector first_abef = abef;
    const Vector first_cdgh = cdgh;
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
  }
  store(state, reversed_ints(_mm_unpackhi_epi64(cdgh, abef)));
  store(state + 4, reversed_ints(_mm_unpacklo_epi64(cdgh, abef)));
}

[[gnu::target("sha")]] void compress_sha1(uint32_t* state, const uint8_t* block, size_t blocks) {
  Vector abcd = reversed_ints(load(state));
  Vector e = _mm_set_epi32(state[4], 0, 0, 0);
  for (; blocks != 0; --blocks, block += kBlockBytes) {
    const Vector first_abcd = abcd;
    Vector earlier = abcd;
    Vector ring[4];
#pragma GCC unroll 20
    for (int step = 0; step < 20; ++step) {
      const auto ahead = [&](int distance) { return ring[(step + distance) % 4]; };
      ring[step % 4] = step < 4 ? reverse_bytes(load(block + step * sizeof(Vector)))
                                : _mm_sha1msg2_epu32(
                                      _mm_sha1msg1_epu32(ahead(0), ahead(1)) ^ ahead(2), ahead(3));
      const Vector words =
          step == 0 ? _mm_add_epi32(e, ahead(0)) : _mm_sha1nexte_epu32(earlier, ahead(0));
      earlier = abcd;
      abcd = sha1_rounds(abcd, words, step / 5);
    }
    abcd = _mm_add_epi32(abcd, first_abcd);
    e = _mm_sha1nexte_epu32(earlier, e);
  }
  store(state, reversed_ints(abcd));
  state[4] = _mm_extract_epi32(e, 3);
}

}  // namespace bromo::codegen
