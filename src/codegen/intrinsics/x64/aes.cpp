// AES (FIPS 197) with the processor's instructions, its counter mode, and the hash of GCM.
#include <wmmintrin.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "codegen/intrinsics/kernels.h"
#include "codegen/intrinsics/x64/vectors.h"
#include "target/x64/cpu_features.h"

namespace bromo::codegen::kernels {
namespace {

class Cipher {
 public:
  explicit Cipher(RoundKeys keys)
      : keys_{keys.data()}, rounds_{static_cast<int32_t>(keys.size() / 4 - 1)} {}

  template <size_t kCount>
  [[gnu::target("aes"), gnu::always_inline]] void encrypt(Vector (&blocks)[kCount]) const {
    for (Vector& block : blocks) block ^= key(0);
    for (int32_t round = 1; round < rounds_; ++round) {
      const Vector round_key = key(round);
#pragma GCC unroll 8
      for (Vector& block : blocks) block = _mm_aesenc_si128(block, round_key);
    }
    for (Vector& block : blocks) block = _mm_aesenclast_si128(block, key(rounds_));
  }

  [[gnu::target("aes")]] Vector encrypted(Vector block) const {
    Vector blocks[] = {block};
    encrypt(blocks);
    return blocks[0];
  }

  [[gnu::target("aes")]] Vector decrypted(Vector block) const {
    block ^= key(1);
    for (int32_t round = 2; round <= rounds_; ++round) block = _mm_aesdec_si128(block, key(round));
    return _mm_aesdeclast_si128(block, key(0));
  }

 private:
  Vector key(int32_t round) const { return reverse_bytes_of_ints(load(keys_ + 4 * round)); }

  const uint32_t* keys_;
  int32_t rounds_;
};

// --- Counter mode

constexpr int32_t kParallelBlocks = 8;
constexpr int32_t kBatchBytes = kParallelBlocks * kBlockBytes;

Vector as_block(__uint128_t counter) { return reverse_bytes(std::bit_cast<Vector>(counter)); }

// Out of line, so that the loop has the registers to itself.
[[gnu::target("aes"), gnu::noinline]] void apply_batches(Cipher cipher, __uint128_t counter,
                                                         const uint8_t* input, uint8_t* output,
                                                         int32_t batches) {
  for (; batches > 0; --batches) {
    Vector blocks[kParallelBlocks];
    for (Vector& each : blocks) each = as_block(counter++);
    cipher.encrypt(blocks);
    for (const Vector each : blocks) {
      store(output, load(input) ^ each);
      input += kBlockBytes;
      output += kBlockBytes;
    }
  }
}

// --- GHASH, as POLYVAL on reversed bytes (RFC 8452, appendix A)

constexpr int64_t kModulusTop = static_cast<int64_t>(0xC2ULL << 56);

// A sum of 256-bit carry-less products.
class Products {
 public:
  [[gnu::target("pclmul")]] Products& add(Vector left, Vector right) {
    low_ ^= _mm_clmulepi64_si128(left, right, 0x00);
    middle_ ^= _mm_clmulepi64_si128(left, right, 0x01) ^ _mm_clmulepi64_si128(left, right, 0x10);
    high_ ^= _mm_clmulepi64_si128(left, right, 0x11);
    return *this;
  }

  // Divided by x^128 in the field, 64 bits at a time.
  [[gnu::target("pclmul")]] Vector reduced() const {
    return high_ ^ shifted_out(middle_ ^ shifted_out(low_));
  }

 private:
  [[gnu::target("pclmul")]] static Vector shifted_out(Vector value) {
    return _mm_shuffle_epi32(value, 0x4E) ^
           _mm_clmulepi64_si128(value, _mm_set1_epi64x(kModulusTop), 0x00);
  }

  Vector low_{};
  Vector middle_{};
  Vector high_{};
};

}  // namespace

bool can_aes() { return x64::cpu_features().aes; }
bool can_ghash() { return x64::cpu_features().pclmul; }

[[gnu::target("aes")]] void encrypt_block(RoundKeys keys, const uint8_t* input, uint8_t* output) {
  store(output, Cipher{keys}.encrypted(load(input)));
}

[[gnu::target("aes")]] void decrypt_block(RoundKeys keys, const uint8_t* input, uint8_t* output) {
  store(output, Cipher{keys}.decrypted(load(input)));
}

[[gnu::target("aes")]] void apply_key_stream(const KeyStream& stream, const uint8_t* input,
                                             uint8_t* output, int32_t count) {
  const auto [keys, counter, block, used] = stream;
  const Cipher cipher{keys};
  auto next = std::bit_cast<__uint128_t>(reverse_bytes(load(counter)));
  int32_t position = *used;
  for (int32_t i = 0; i < count;) {
    if (static_cast<uint32_t>(position) < kBlockBytes) {
      output[i] = input[i] ^ block[position++];
      ++i;
    } else if (const int32_t batches = (count - i) / kBatchBytes; batches != 0) {
      apply_batches(cipher, next, input + i, output + i, batches);
      next += static_cast<uint32_t>(batches * kParallelBlocks);
      i += batches * kBatchBytes;
    } else if (count - i >= kBlockBytes) {
      store(output + i, load(input + i) ^ cipher.encrypted(as_block(next++)));
      i += kBlockBytes;
    } else {
      store(block, cipher.encrypted(as_block(next++)));
      position = 0;
    }
  }
  *used = position;
  store(counter, as_block(next));
}

[[gnu::target("pclmul")]] void ghash(const uint8_t* bytes, int32_t blocks, int64_t* state,
                                     const uint64_t* key) {
  constexpr int32_t kBatch = 8;
  const Vector carry =
      _mm_set1_epi64x(static_cast<int64_t>(key[0]) >> 63) & _mm_set_epi64x(kModulusTop, 1);
  Vector powers[kBatch] = {_mm_set_epi64x(key[0] << 1 | key[1] >> 63, key[1] << 1) ^ carry};
  for (int32_t i = 1; i < std::min(blocks, kBatch); ++i) {
    powers[i] = Products{}.add(powers[(i - 1) / 2], powers[i / 2]).reduced();
  }
  Vector hash = _mm_set_epi64x(state[0], state[1]);
  for (; blocks > 0; blocks -= kBatch) {
    Products sum;
    for (int32_t i = std::min(blocks, kBatch); i-- > 0; bytes += kBlockBytes) {
      sum.add(reverse_bytes(load(bytes)) ^ std::exchange(hash, Vector{}), powers[i]);
    }
    hash = sum.reduced();
  }
  state[0] = hash[1];
  state[1] = hash[0];
}

}  // namespace bromo::codegen::kernels
