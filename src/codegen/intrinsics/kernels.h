// The inner loops of the intrinsics that need special instructions. Each instruction set defines
// them. They work on plain memory, whose bounds the caller has checked, and know nothing of Java.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/function_ref.h"

namespace bromo::codegen::kernels {

// --- Base64 (RFC 4648), in whole groups of three bytes and four digits

void encode_base64(const uint8_t* bytes, int64_t byte_count, uint8_t* digits, bool is_for_url);
// Stops at a group that has anything but digits. Returns how many bytes it has made.
int64_t decode_base64(const uint8_t* digits, uint8_t* bytes, int64_t most_bytes, bool is_for_url);

// --- Checksums. A CRC is the remainder itself, not its complement.

bool can_crc();
uint32_t crc32(uint32_t crc, const uint8_t* bytes, size_t count);
uint32_t crc32c(uint32_t crc, const uint8_t* bytes, size_t count);
uint32_t adler32(uint32_t checksum, const uint8_t* bytes, int32_t count);

// --- AES (FIPS 197) and the hash of GCM

inline constexpr int32_t kBlockBytes = 16;

// Four words for each round and four more. A word has its first byte in its top bits. The keys for
// decryption are those of the equivalent inverse cipher, with the last one moved to the front.
using RoundKeys = std::span<const uint32_t>;

struct KeyStream {
  RoundKeys keys;
  uint8_t* counter;  // The next one, big-endian.
  uint8_t* block;    // The latest block of the stream.
  int32_t* used;     // How many bytes of `block` have served.
};

bool can_aes();
void encrypt_block(RoundKeys keys, const uint8_t* input, uint8_t* output);
void decrypt_block(RoundKeys keys, const uint8_t* input, uint8_t* output);
// The output does not start inside the input.
void apply_key_stream(const KeyStream& stream, const uint8_t* input, uint8_t* output,
                      int32_t count);

bool can_ghash();
// The state and the key are two words each, the high one first.
void ghash(const uint8_t* bytes, int32_t blocks, int64_t* state, const uint64_t* key);

// --- The compression functions of FIPS 180-4

bool can_sha1_and_sha256();
void compress_sha1(uint32_t* state, const uint8_t* block);
void compress_sha256(uint32_t* state, const uint8_t* block);
bool can_sha512();
void compress_sha512(uint64_t* state, const uint8_t* block);

// --- Sorting ints, longs, floats and doubles

bool can_sort();
// There is no NaN and no negative zero. It asks `may_partition` before each partition at a `depth`
// of recursion, and gives up with false if the answer is no. The elements are then a permutation of
// what they were. A racing thread can spoil the result, but not the bounds.
template <typename T>
bool sort(T* first, T* end, FunctionRef<bool(int depth)> may_partition);

}  // namespace bromo::codegen::kernels
