// Unsafe's bulk operations, under direct buffers and memory segments. After a bus error the real
// method runs, faults again and throws. It also takes what is too long to go without a poll.
#include "codegen/intrinsics/intrinsics.h"
#include "heap/primitive_copy.h"
#include "runtime/objects/raw_access.h"
#include "target/simd.h"
#include "threads/poll_interval.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;
using enum LeafResult;

[[gnu::always_inline]] inline LeafResult attempt(size_t bytes, auto access) {
  if (bytes > kMaxBytesBetweenPolls) return kDeclined;
  return runtime::raw_access_or<kDeclined>([=] {
    access();
    return done();
  });
}

LeafResult copy_memory(Ref from, int64_t from_offset, Ref to, int64_t to_offset, size_t bytes) {
  const auto* source = at_address<void>(from.locate(from_offset));
  auto* target = at_address<void>(to.locate(to_offset));
  return attempt(bytes, [=] { heap::copy_by_vectors<kWidth>(target, source, bytes); });
}

LeafResult set_memory(Ref base, int64_t offset, size_t bytes, int32_t value) {
  auto* target = at_address<void>(base.locate(offset));
  return attempt(bytes, [=] { std::memset(target, value, bytes); });
}

template <size_t kElementBytes>
void copy_swapped(uint8_t* to, const uint8_t* from, size_t bytes) {
  size_t at = 0;
  for (; at + kWidth <= bytes; at += kWidth) {
    store(to + at, reversed_in<kElementBytes>(load<Bytes>(from + at)));
  }
  const size_t rest = bytes - at;
  store_first(to + at, reversed_in<kElementBytes>(load_first<Bytes>(from + at, rest)), rest);
}

LeafResult copy_swap_memory(Ref from, int64_t from_offset, Ref to, int64_t to_offset, size_t bytes,
                            int64_t element_bytes) {
  const auto* source = at_address<uint8_t>(from.locate(from_offset));
  auto* target = at_address<uint8_t>(to.locate(to_offset));
  if (source < target + bytes && target < source + bytes) return kDeclined;
  const auto copy = element_bytes == 2   ? copy_swapped<2>
                    : element_bytes == 4 ? copy_swapped<4>
                                         : copy_swapped<8>;
  return attempt(bytes, [=] { copy(target, source, bytes); });
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable raw_memory_intrinsics<kWidth>() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kCopyMemory, copy_memory, Writes::kHeap},
      {Intrinsic::kCopySwapMemory, copy_swap_memory, Writes::kHeap},
      {Intrinsic::kSetMemory, set_memory, Writes::kHeap},
  };
  return kMethods;
}

}  // namespace bromo::codegen
