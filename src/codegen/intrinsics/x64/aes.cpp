// AES (FIPS 197) with the processor's instructions, its counter mode, and the hash of GCM.
#include <wmmintrin.h>

#include "codegen/intrinsics/x64/vectors.h"
#include "linker/tables/boot_members.h"
#include "target/x64/cpu_features.h"

namespace bromo::codegen {
namespace {

using enum LeafResult;

constexpr int32_t kBlockBytes = sizeof(Vector);

constinit linker::BootClass aes_class{"com/sun/crypto/provider/AESCrypt"};
linker::BootField keys_field{aes_class, "K"};
constinit linker::BootClass mode_class{"com/sun/crypto/provider/FeedbackCipher"};
linker::BootField cipher_field{mode_class, "embeddedCipher"};
constinit linker::BootClass counter_mode_class{"com/sun/crypto/provider/CounterMode"};
linker::BootField counter_field{counter_mode_class, "counter"};
linker::BootField block_field{counter_mode_class, "encryptedCounter"};
linker::BootField used_field{counter_mode_class, "used"};

// The round keys of an AESCrypt. Those for decryption have the last one first.
class RoundKeys {
 public:
  explicit RoundKeys(Ref keys) {
    if (keys.is_null()) return;
    keys_ = &keys.field<uint32_t>(kArrayElementsOffset);
    rounds_ = keys.array_length() / 4 - 1;
  }

  bool exist() const { return rounds_ > 0; }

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

  const uint32_t* keys_ = nullptr;
  int32_t rounds_ = 0;
};

template <Vector (RoundKeys::*kTransform)(Vector) const>
LeafResult transform_block(Ref cipher, Ref from, int32_t from_index, Ref to, int32_t to_index) {
  const RoundKeys keys{keys_field.get(cipher)};
  const auto* input = range_of<uint8_t>(from, from_index, kBlockBytes);
  auto* output = range_of<uint8_t>(to, to_index, kBlockBytes);
  if (!keys.exist() || input == nullptr || output == nullptr) return kDeclined;
  store(output, (keys.*kTransform)(load(input)));
  return done();
}

// --- Counter mode

// The fields of a CounterMode: the next counter, and the latest block of the key stream.
struct KeyStream {
  RoundKeys keys;
  uint8_t* counter;
  uint8_t* block;
  int32_t& used;

  [[gnu::target("aes")]] void apply(const uint8_t* input, uint8_t* output, int32_t count) const {
    constexpr int32_t kParallelBlocks = 8;
    auto next = std::bit_cast<__uint128_t>(reverse_bytes(load(counter)));
    const auto take_counter = [&] { return reverse_bytes(std::bit_cast<Vector>(next++)); };
    int32_t position = used;
    for (int32_t i = 0; i < count;) {
      if (static_cast<uint32_t>(position) < kBlockBytes) {
        output[i] = input[i] ^ block[position++];
        ++i;
      } else if (count - i >= kParallelBlocks * kBlockBytes) {
        Vector blocks[kParallelBlocks];
        for (Vector& each : blocks) each = take_counter();
        keys.encrypt(blocks);
        for (const Vector each : blocks) {
          store(output + i, load(input + i) ^ each);
          i += kBlockBytes;
        }
      } else if (count - i >= kBlockBytes) {
        store(output + i, load(input + i) ^ keys.encrypted(take_counter()));
        i += kBlockBytes;
      } else {
        store(block, keys.encrypted(take_counter()));
        position = 0;
      }
    }
    used = position;
    store(counter, take_counter());
  }
};

LeafResult apply_counter_mode(Ref mode, Ref from, int32_t from_index, int32_t count, Ref to,
                              int32_t to_index) {
  const Ref cipher = cipher_field.get(mode);
  if (!aes_class.is_instance(cipher)) return kDeclined;
  const Ref keys = keys_field.get(cipher);
  const Ref counter = counter_field.get(mode);
  const Ref block = block_field.get(mode);
  const KeyStream stream{RoundKeys{keys}, range_of<uint8_t>(counter, 0, kBlockBytes),
                         range_of<uint8_t>(block, 0, kBlockBytes), used_field.at<int32_t>(mode)};
  const auto* input = range_of<uint8_t>(from, from_index, count);
  auto* output = range_of<uint8_t>(to, to_index, count);
  const bool overtakes_input = from == to && to_index > from_index && to_index - from_index < count;
  if (!stream.keys.exist() || stream.counter == nullptr || stream.block == nullptr ||
      input == nullptr || output == nullptr || overtakes_input) {
    return kDeclined;
  }
  const auto apply = [=] {
    stream.apply(input, output, count);
    return done(count);
  };
  return run(count, apply, mode, keys, counter, block, from, to);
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

// Java keeps both as two longs, the high one first.
[[gnu::target("pclmul")]] LeafResult ghash(const uint8_t* bytes, int32_t blocks, int64_t* state,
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
  return done();
}

LeafResult hash_blocks(Ref array, int32_t start, int32_t blocks, Ref state_array, Ref key_array) {
  const int64_t count = int64_t{blocks} * kBlockBytes;
  const auto* bytes = range_of<uint8_t>(array, start, count);
  auto* state = range_of<int64_t>(state_array, 0, 2);
  const auto* key = range_of<uint64_t>(key_array, 0, 2);
  if (bytes == nullptr || state == nullptr || key == nullptr) return kDeclined;
  return run(
      count, [=] { return ghash(bytes, blocks, state, key); }, array, state_array, key_array);
}

}  // namespace

LeafTable aes_intrinsics() {
  const x64::CpuFeatures& cpu = x64::cpu_features();
  using enum Writes;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kAesEncryptBlock, transform_block<&RoundKeys::encrypted>, kHeap, cpu.aes},
      {Intrinsic::kAesDecryptBlock, transform_block<&RoundKeys::decrypted>, kHeap, cpu.aes},
      {Intrinsic::kCounterMode, apply_counter_mode, kHeap, cpu.aes},
      {Intrinsic::kGhash, hash_blocks, kHeap, cpu.pclmul},
  };
  return kMethods;
}

}  // namespace bromo::codegen
