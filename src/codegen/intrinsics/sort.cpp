// Arrays.sort of ints, longs, floats and doubles.
//
// The library has moved NaNs away and made all zeros positive. The sort can be left to the library
// between any two partitions, and is when a safepoint waits or the pivots have been bad.
#include <algorithm>
#include <bit>

#include "codegen/intrinsics/kernels.h"
#include "codegen/intrinsics/operands.h"
#include "threads/thread.h"

namespace bromo::codegen {
namespace {

template <typename T>
LeafResult sort(Ref parallel_task, Ref array, int32_t /*depth*/, int32_t low, int32_t high) {
  // The library splits anything longer among threads.
  constexpr int64_t kMaxForOneTask = 4096;
  // A safepoint waits for one pass. The library partitions anything longer, and comes back here.
  constexpr int64_t kMaxBetweenPolls = 1 << 20;
  const int64_t size = int64_t{high} - low;
  T* first = range_of<T>(array, low, size);
  if (first == nullptr || size > (parallel_task.is_null() ? kMaxBetweenPolls : kMaxForOneTask))
    return LeafResult::kDeclined;
  const int levels = 2 * std::bit_width(static_cast<uint64_t>(size));
  const Address& poll_word = Thread::current()->poll_word;
  const auto may_partition = [&](int depth) {
    return depth < levels && load_relaxed(poll_word) != kPollArmed;
  };
  const bool is_done =
      std::is_sorted(first, first + size) || kernels::sort(first, first + size, may_partition);
  return is_done ? done() : LeafResult::kDeclined;
}

}  // namespace

LeafTable sort_intrinsics() {
  const bool can_sort = kernels::can_sort();
  static const LeafMethod kMethods[] = {
      {Intrinsic::kSortInts, sort<int32_t>, Writes::kHeap, can_sort},
      {Intrinsic::kSortLongs, sort<int64_t>, Writes::kHeap, can_sort},
      {Intrinsic::kSortFloats, sort<float>, Writes::kHeap, can_sort},
      {Intrinsic::kSortDoubles, sort<double>, Writes::kHeap, can_sort},
  };
  return kMethods;
}

}  // namespace bromo::codegen
