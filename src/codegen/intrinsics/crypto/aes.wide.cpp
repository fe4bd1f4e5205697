// AES on one block, and in the modes ECB, CBC and CTR.
#include "codegen/intrinsics/crypto/aes_cipher.h"
#include "codegen/intrinsics/crypto/library_fields.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using enum Direction;
using enum LeafResult;

// Null unless the mode's cipher is AES.
Ref aes_keys_of(Ref mode) {
  const Ref cipher = read_reference(mode, fields::embedded_cipher);
  return fields::aes_class.is_instance(cipher) ? read_reference(cipher, fields::aes_keys) : Ref{};
}

template <Direction kDirection>
LeafResult transform_block(Ref aes, Ref from, int32_t from_index, Ref to, int32_t to_index) {
  const Cipher<kDirection> cipher{read_reference(aes, fields::aes_keys)};
  const Transfer data{from, from_index, to, to_index, kBlockBytes};
  if (!cipher.has_keys() || !data.is_in_bounds()) return kDeclined;
  Block block[] = {load<Block>(data.input)};
  cipher.apply(block);
  store(data.output, block[0]);
  return done();
}

constexpr auto kLeave = [](auto& /*blocks*/, size_t /*at*/) {};

auto loading(const uint8_t* input) {
  return [=]<typename V, size_t kCount>(V(&blocks)[kCount], size_t at) {
    for_each(blocks, [&](V& each, size_t offset) { each = load<V>(input + at + offset); });
  };
}

template <Direction kDirection>
LeafResult apply_codebook(Ref mode, Ref from, int32_t from_index, int32_t count, Ref to,
                          int32_t to_index) {
  const Ref keys = aes_keys_of(mode);
  const Cipher<kDirection> cipher{keys};
  const Transfer data{from, from_index, to, to_index, count};
  if (!cipher.has_keys() || !data.can_go_forwards()) return kDeclined;
  const auto apply = [=] {
    cipher.transform(data.output, count, loading(data.input), kLeave);
    return done(count);
  };
  return run(count, apply, keys, from, to);
}

// --- Cipher block chaining

// Each block waits for the one before it, so the next block's additions are moved into the key of
// the last round.
void encrypt_chain(Cipher<kEncrypt> cipher, uint8_t* chain, Transfer data) {
  const Block first = cipher.first_key<Block>();
  const Block last = cipher.last_key<Block>();
  Block state[] = {load<Block>(chain) ^ load<Block>(data.input) ^ first};
  for (size_t at = 0; at < data.count; at += kBlockBytes) {
    const bool is_last = at + kBlockBytes == data.count;
    const Block next = is_last ? Block{} : load<Block>(data.input + at + kBlockBytes) ^ first;
    cipher.apply_middle_rounds(state);
    state[0] = last_aes_round<kEncrypt>(state[0], last ^ next);
    store(data.output + at, state[0] ^ next);
  }
  store(chain, state[0]);
}

void decrypt_chain(Cipher<kDecrypt> cipher, uint8_t* chain, Transfer data) {
  const Block before_first = load<Block>(chain);
  store(chain, load<Block>(data.input + data.count - kBlockBytes));
  const auto add_previous = [=]<typename V, size_t kCount>(V(&blocks)[kCount], size_t at) {
    for_each(blocks, [&](V& each, size_t offset) {
      each ^= offset != 0 || at != 0
                  ? load<V>(data.input + at + offset - kBlockBytes)
                  : shuffled(padded<sizeof(V)>(before_first), load<V>(data.input),
                             [](size_t i) { return i < 2 ? i : kLanesOf<V> + i - 2; });
    });
  };
  cipher.transform(data.output, data.count, loading(data.input), add_previous);
}

template <Direction kDirection, auto kTransform>
LeafResult apply_chaining(Ref mode, Ref from, int32_t from_index, int32_t count, Ref to,
                          int32_t to_index) {
  const Ref keys = aes_keys_of(mode);
  const Ref chain_array = read_reference(mode, fields::chained_block);
  auto* chain = range_of<uint8_t>(chain_array, 0, kBlockBytes);
  const Cipher<kDirection> cipher{keys};
  const Transfer data{from, from_index, to, to_index, count};
  // Decryption reads each block once more, after it has written the block's plaintext.
  const size_t lead = kDirection == kDecrypt ? kBlockBytes : 0;
  if (!cipher.has_keys() || chain == nullptr || !data.can_go_forwards(lead) || count == 0 ||
      count % kBlockBytes != 0) {
    return kDeclined;
  }
  const auto apply = [=] {
    kTransform(cipher, chain, data);
    return done(count);
  };
  return run(count, apply, keys, chain_array, from, to);
}

// --- Counter mode

// Adds the key stream to whole blocks, and gives the next counter. Counters are little-endian here.
__uint128_t add_key_stream(Cipher<kEncrypt> cipher, __uint128_t counter, const uint8_t* input,
                           uint8_t* output, size_t blocks) {
  while (blocks != 0) {
    const size_t unwrapped = std::min<uint64_t>(blocks - 1, ~static_cast<uint64_t>(counter)) + 1;
    const auto first = __builtin_bit_cast(Block, counter);
    cipher.transform(
        output, unwrapped * kBlockBytes,
        [=](auto& batch, size_t at) { count_up(batch, first, at / kBlockBytes); },
        [=]<typename V, size_t kCount>(V(&batch)[kCount], size_t at) {
          for_each(batch, [&](V& each, size_t offset) { each ^= load<V>(input + at + offset); });
        });
    counter += unwrapped;
    input += unwrapped * kBlockBytes;
    output += unwrapped * kBlockBytes;
    blocks -= unwrapped;
  }
  return counter;
}

LeafResult apply_counter_mode(Ref mode, Ref from, int32_t from_index, int32_t count, Ref to,
                              int32_t to_index) {
  const Ref keys = aes_keys_of(mode);
  const Ref counter_array = read_reference(mode, fields::counter);
  const Ref spare_array = read_reference(mode, fields::spare_key_stream);
  auto* counter = range_of<uint8_t>(counter_array, 0, kBlockBytes);
  auto* spare = range_of<uint8_t>(spare_array, 0, kBlockBytes);
  auto* used_field = &fields::used_key_stream.at<uint32_t>(mode);
  const Cipher<kEncrypt> cipher{keys};
  const Transfer data{from, from_index, to, to_index, count};
  if (!cipher.has_keys() || counter == nullptr || spare == nullptr || !data.can_go_forwards()) {
    return kDeclined;
  }
  const auto apply = [=] {
    size_t used = *used_field;
    size_t at = 0;
    const auto use_spare = [&] {
      for (; used < kBlockBytes && at < data.count; ++at) {
        data.output[at] = data.input[at] ^ spare[used++];
      }
    };
    use_spare();
    const size_t blocks = (data.count - at) / kBlockBytes;
    auto next = __builtin_bit_cast(__uint128_t, reversed_in<kBlockBytes>(load<Block>(counter)));
    next = add_key_stream(cipher, next, data.input + at, data.output + at, blocks);
    at += blocks * kBlockBytes;
    if (at < data.count) {
      store(spare, Block{});
      next = add_key_stream(cipher, next, spare, spare, 1);
      used = 0;
      use_spare();
    }
    *used_field = used;
    store(counter, reversed_in<kBlockBytes>(__builtin_bit_cast(Block, next)));
    return done(count);
  };
  return run(count, apply, mode, keys, counter_array, spare_array, from, to);
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable aes_intrinsics<kWidth>() {
  using enum Writes;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kAesEncryptBlock, transform_block<kEncrypt>, kHeap, has_aes()},
      {Intrinsic::kAesDecryptBlock, transform_block<kDecrypt>, kHeap, has_aes()},
      {Intrinsic::kEcbEncrypt, apply_codebook<kEncrypt>, kHeap, has_aes()},
      {Intrinsic::kEcbDecrypt, apply_codebook<kDecrypt>, kHeap, has_aes()},
      {Intrinsic::kCbcEncrypt, apply_chaining<kEncrypt, encrypt_chain>, kHeap, has_aes()},
      {Intrinsic::kCbcDecrypt, apply_chaining<kDecrypt, decrypt_chain>, kHeap, has_aes()},
      {Intrinsic::kCounterMode, apply_counter_mode, kHeap, has_aes()},
  };
  return kMethods;
}

}  // namespace bromo::codegen
