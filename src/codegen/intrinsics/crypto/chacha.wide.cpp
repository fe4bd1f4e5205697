// ChaCha20 (RFC 8439), for a batch of consecutive blocks at once: one in each lane.
#include "codegen/intrinsics/crypto/library_fields.h"
#include "codegen/intrinsics/operands.h"
#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;
using enum LeafResult;

constexpr size_t kWords = 16;
constexpr size_t kCounterWord = 12;
constexpr size_t kBatchBlocks = kLanesOf<Ints>;
constexpr size_t kBatchBytes = kWords * kWidth;

[[gnu::always_inline]] inline void mix(Ints& sum, Ints addend, Ints& rotated, int bits) {
  sum += addend;
  rotated = rotated_left(rotated ^ sum, bits);
}

[[gnu::always_inline]] inline void quarter_round(Ints& a, Ints& b, Ints& c, Ints& d) {
  mix(a, b, d, 16);
  mix(c, d, b, 12);
  mix(a, b, d, 8);
  mix(c, d, b, 7);
}

// Writes a batch of the key stream, added to `input` unless that is null.
[[gnu::noinline]] void apply_batch(const uint32_t* state, uint32_t counter, const uint8_t* input,
                                   uint8_t* output) {
  const Ints counters = counter + generated<Ints>([](size_t lane) { return lane; });
  const auto add_start = [&](Ints& word, size_t offset) {
    word += offset / kWidth == kCounterWord ? counters : Ints{} + state[offset / kWidth];
  };
  Ints x[kWords] = {};
  for_each(x, add_start);
#pragma GCC unroll 1
  for (int round = 0; round < 20; round += 2) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) quarter_round(x[i], x[4 + i], x[8 + i], x[12 + i]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      quarter_round(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
    }
  }
  for_each(x, add_start);
  // The four bits of a word's number go from the top of an index to its bottom.
#pragma GCC unroll 4
  for (int bit = 0; bit < 4; ++bit) interleave(x);
  static_assert(std::endian::native == std::endian::little);
  if (input != nullptr) for_each(x, [&](Ints& each, size_t at) { each ^= load<Ints>(input + at); });
  for_each(x, [&](Ints& each, size_t at) { store(output + at, each); });
}

// Gives the number of bytes made.
LeafResult make_key_stream(Ref state_array, Ref stream_array) {
  const auto* state = range_of<uint32_t>(state_array, 0, kWords);
  auto* stream = range_of<uint8_t>(stream_array, 0, kBatchBytes);
  if (state == nullptr || stream == nullptr) return kDeclined;
  apply_batch(state, state[kCounterWord], nullptr, stream);
  return done(kBatchBytes);
}

void add_bytes(const uint8_t* stream, const uint8_t* input, uint8_t* output, size_t count) {
  size_t at = 0;
  for (; at + kWidth <= count; at += kWidth) {
    store(output + at, load<Bytes>(input + at) ^ load<Bytes>(stream + at));
  }
  const size_t rest = count - at;
  store_first(output + at,
              load_first<Bytes>(input + at, rest) ^ load_first<Bytes>(stream + at, rest), rest);
}

// Whole batches bypass the cipher's spare key stream. The library deals with a counter near its
// end.
LeafResult transform(Ref cipher, Ref from, int32_t from_index, int32_t count, Ref to,
                     int32_t to_index) {
  if (count == 0) return done();
  const Ref state_array = read_reference(cipher, fields::chacha_state);
  const Ref spare_array = read_reference(cipher, fields::chacha_spare);
  auto* start_field = &fields::chacha_spare_start.at<int32_t>(cipher);
  auto* end_field = &fields::chacha_spare_end.at<int32_t>(cipher);
  auto* counter = &fields::chacha_counter.at<int64_t>(cipher);
  const int64_t spare_start = load_relaxed(*start_field);
  const int64_t spare_count = load_relaxed(*end_field) - spare_start;
  const auto* state = range_of<uint32_t>(state_array, 0, kWords);
  const auto* spare = range_of<uint8_t>(spare_array, spare_start, spare_count);
  auto* next_spare = range_of<uint8_t>(spare_array, 0, kBatchBytes);
  const Transfer data{from, from_index, to, to_index, count};
  const auto most_blocks = static_cast<int64_t>((data.count / kBatchBytes + 1) * kBatchBlocks);
  if (state == nullptr || spare == nullptr || next_spare == nullptr || !data.can_go_forwards() ||
      fields::chacha_last_counter.at<int64_t>(cipher) - *counter < most_blocks) {
    return kDeclined;
  }
  const auto apply = [=] {
    size_t at = std::min<size_t>(spare_count, data.count);
    add_bytes(spare, data.input, data.output, at);
    *start_field = static_cast<int32_t>(spare_start + at);
    for (; at < data.count; at += kBatchBytes, *counter += kBatchBlocks) {
      if (const size_t left = data.count - at; left >= kBatchBytes) {
        apply_batch(state, *counter, data.input + at, data.output + at);
      } else {
        apply_batch(state, *counter, nullptr, next_spare);
        add_bytes(next_spare, data.input + at, data.output + at, left);
        *start_field = static_cast<int32_t>(left);
        *end_field = kBatchBytes;
      }
    }
    return done();
  };
  return run(count, apply, cipher, state_array, spare_array, from, to);
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable chacha_intrinsics<kWidth>() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kChaCha20Block, make_key_stream, Writes::kHeap},
      {Intrinsic::kChaCha20Transform, transform, Writes::kHeap},
  };
  return kMethods;
}

}  // namespace bromo::codegen
