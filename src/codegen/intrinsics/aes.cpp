// AES, its counter mode, and the hash of GCM.
#include "codegen/intrinsics/kernels.h"
#include "codegen/intrinsics/operands.h"
#include "linker/tables/boot_members.h"

namespace bromo::codegen {
namespace {

using enum LeafResult;
using kernels::kBlockBytes;

constinit linker::BootClass aes_class{"com/sun/crypto/provider/AESCrypt"};
linker::BootField keys_field{aes_class, "K"};
constinit linker::BootClass mode_class{"com/sun/crypto/provider/FeedbackCipher"};
linker::BootField cipher_field{mode_class, "embeddedCipher"};
constinit linker::BootClass counter_mode_class{"com/sun/crypto/provider/CounterMode"};
linker::BootField counter_field{counter_mode_class, "counter"};
linker::BootField block_field{counter_mode_class, "encryptedCounter"};
linker::BootField used_field{counter_mode_class, "used"};

// Empty unless the array has the keys of at least one round.
kernels::RoundKeys round_keys_in(Ref keys) {
  constexpr int32_t kLeastWords = 8;
  const auto* words = range_of<uint32_t>(keys, 0, kLeastWords);
  if (words == nullptr) return {};
  return {words, static_cast<size_t>(keys.array_length())};
}

template <auto kTransform>
LeafResult transform_block(Ref cipher, Ref from, int32_t from_index, Ref to, int32_t to_index) {
  const kernels::RoundKeys keys = round_keys_in(keys_field.get(cipher));
  const auto* input = range_of<uint8_t>(from, from_index, kBlockBytes);
  auto* output = range_of<uint8_t>(to, to_index, kBlockBytes);
  if (keys.empty() || input == nullptr || output == nullptr) return kDeclined;
  kTransform(keys, input, output);
  return done();
}

LeafResult apply_counter_mode(Ref mode, Ref from, int32_t from_index, int32_t count, Ref to,
                              int32_t to_index) {
  const Ref cipher = cipher_field.get(mode);
  if (!aes_class.is_instance(cipher)) return kDeclined;
  const Ref keys = keys_field.get(cipher);
  const Ref counter = counter_field.get(mode);
  const Ref block = block_field.get(mode);
  const kernels::KeyStream stream{round_keys_in(keys), range_of<uint8_t>(counter, 0, kBlockBytes),
                                  range_of<uint8_t>(block, 0, kBlockBytes),
                                  &used_field.at<int32_t>(mode)};
  const auto* input = range_of<uint8_t>(from, from_index, count);
  auto* output = range_of<uint8_t>(to, to_index, count);
  const bool overtakes_input = from == to && to_index > from_index && to_index - from_index < count;
  if (stream.keys.empty() || stream.counter == nullptr || stream.block == nullptr ||
      input == nullptr || output == nullptr || overtakes_input) {
    return kDeclined;
  }
  const auto apply = [=] {
    kernels::apply_key_stream(stream, input, output, count);
    return done(count);
  };
  return run(count, apply, mode, keys, counter, block, from, to);
}

LeafResult hash_blocks(Ref array, int32_t start, int32_t blocks, Ref state_array, Ref key_array) {
  const int64_t count = int64_t{blocks} * kBlockBytes;
  const auto* bytes = range_of<uint8_t>(array, start, count);
  auto* state = range_of<int64_t>(state_array, 0, 2);
  const auto* key = range_of<uint64_t>(key_array, 0, 2);
  if (bytes == nullptr || state == nullptr || key == nullptr) return kDeclined;
  const auto hash = [=] {
    kernels::ghash(bytes, blocks, state, key);
    return done();
  };
  return run(count, hash, array, state_array, key_array);
}

}  // namespace

LeafTable aes_intrinsics() {
  const bool has_aes = kernels::can_aes();
  using enum Writes;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kAesEncryptBlock, transform_block<kernels::encrypt_block>, kHeap, has_aes},
      {Intrinsic::kAesDecryptBlock, transform_block<kernels::decrypt_block>, kHeap, has_aes},
      {Intrinsic::kCounterMode, apply_counter_mode, kHeap, has_aes},
      {Intrinsic::kGhash, hash_blocks, kHeap, kernels::can_ghash()},
  };
  return kMethods;
}

}  // namespace bromo::codegen
