// The hash of GCM, as POLYVAL on reversed bytes (RFC 8452, appendix A).
#include "codegen/intrinsics/crypto/aes_cipher.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

constexpr uint64_t kModulusTop = 0xC2ULL << 56;

template <typename V>
V with_words_swapped(V blocks) {
  return shuffled(blocks, [](size_t i) { return i ^ 1; });
}

// Sums of 256-bit carry-less products, each made of three multiplications (Karatsuba).
template <typename V>
class Products {
 public:
  Products& add(V left, V right) {
    low_ ^= carryless_product<0>(left, right);
    high_ ^= carryless_product<1>(left, right);
    mixed_ ^=
        carryless_product<0>(left ^ with_words_swapped(left), right ^ with_words_swapped(right));
    return *this;
  }

  // Divided by x^128 in the field, 64 bits at a time.
  V reduced() const { return high_ ^ shifted_out(mixed_ ^ low_ ^ high_ ^ shifted_out(low_)); }

 private:
  static V shifted_out(V value) {
    return with_words_swapped(value) ^ carryless_product<0>(value, V{} + kModulusTop);
  }

  V low_{};
  V mixed_{};
  V high_{};
};

// The key's powers, the highest first, so that the last n of them serve the last n blocks.
class Powers {
 public:
  static constexpr size_t kBytes = kBatchVectors * kWidth;

  // Makes enough of them for `bytes`. The key has its high word first.
  Powers(const uint64_t* key, size_t bytes) {
    const uint64_t carry = static_cast<int64_t>(key[0]) >> 63;
    Block highest =
        Block{key[1] << 1, key[0] << 1 | key[1] >> 63} ^ (Block{1, kModulusTop} & carry);
    store(end() - kBlockBytes, highest);
    for (size_t made = kBlockBytes; made < std::min(bytes, kBytes); made *= 2) {
      made < kWidth ? double_up<Block>(made, highest) : double_up<Longs>(made, highest);
      highest = Products<Block>{}.add(highest, highest).reduced();
    }
  }

  // For the vector that starts `bytes` before the end.
  template <typename V>
  V before_end(size_t bytes) const {
    return load<V>(powers_ + kBytes - bytes);
  }

 private:
  uint8_t* end() { return powers_ + kBytes; }

  template <typename V>
  void double_up(size_t made, Block highest) {
    for (size_t back = sizeof(V); back <= made; back += sizeof(V)) {
      store(end() - made - back,
            Products<V>{}.add(before_end<V>(back), repeated<sizeof(V)>(highest)).reduced());
    }
  }

  alignas(kWidth) uint8_t powers_[kBytes];
};

// The share of `hash` and of the first `bytes`, which are whole `V`s, in the hash of a run that
// ends `left` bytes from `input`.
template <typename V>
[[gnu::always_inline]] inline Block share_of(Block hash, const uint8_t* input, size_t bytes,
                                             size_t left, const Powers& powers) {
  if (bytes == 0) return Block{};
  const auto at = [&](size_t offset) { return reversed_in<kBlockBytes>(load<V>(input + offset)); };
  // The term that waits for the previous hash comes last.
  Products<V> sum;
  for (size_t i = sizeof(V); i < bytes; i += sizeof(V))
    sum.add(at(i), powers.before_end<V>(left - i));
  sum.add(at(0) ^ padded<sizeof(V)>(hash), powers.before_end<V>(left));
  return xor_of_pieces<kBlockBytes>(sum.reduced());
}

Block hash_all(Block hash, const uint8_t* input, size_t left, const uint64_t* key) {
  const Powers powers{key, left};
  for (; left >= Powers::kBytes; left -= Powers::kBytes, input += Powers::kBytes) {
    hash = share_of<Longs>(hash, input, Powers::kBytes, Powers::kBytes, powers);
  }
  if (left == 0) return hash;
  const size_t rest = left % kWidth;
  return share_of<Longs>(hash, input, left - rest, left, powers) ^
         share_of<Block>(rest == left ? hash : Block{}, input + left - rest, rest, rest, powers);
}

LeafResult hash_blocks(Ref array, int32_t start, int32_t blocks, Ref state_array, Ref key_array) {
  const int64_t count = blocks * int64_t{kBlockBytes};
  const auto* bytes = range_of<uint8_t>(array, start, count);
  auto* state = range_of<uint64_t>(state_array, 0, 2);
  const auto* key = range_of<uint64_t>(key_array, 0, 2);
  if (bytes == nullptr || state == nullptr || key == nullptr) return LeafResult::kDeclined;
  const auto hash = [=] {
    store(state, with_words_swapped(hash_all(Block{state[1], state[0]}, bytes, count, key)));
    return done();
  };
  return run(count, hash, array, state_array, key_array);
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable ghash_intrinsics<kWidth>() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kGhash, hash_blocks, Writes::kHeap, has_carryless_products()},
  };
  return kMethods;
}

}  // namespace bromo::codegen
