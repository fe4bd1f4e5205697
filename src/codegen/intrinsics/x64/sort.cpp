// A quicksort with AVX2, whose partitions and whose short runs take no branch that depends on the
// data.
#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "codegen/intrinsics/kernels.h"
#include "heap/access.h"
#include "target/x64/cpu_features.h"

namespace bromo::codegen::kernels {
namespace {

// For each set of lanes, the order of a vector's eight ints that puts those lanes first.
template <size_t kLanes>
constexpr auto kOrders = [] {
  constexpr size_t kInts = 8 / kLanes;
  std::array<std::array<uint8_t, 8>, 1 << kLanes> orders{};
  for (size_t set = 0; set < orders.size(); ++set) {
    size_t next = 0;
    for (const size_t is_member : {1, 0}) {
      for (uint8_t i = 0; i < 8; ++i) {
        if ((set >> i / kInts & 1) == is_member) orders[set][next++] = i;
      }
    }
  }
  return orders;
}();

#pragma clang attribute push([[gnu::target("avx2")]], apply_to = function)

template <typename T>
struct Sort {
  using Vector [[gnu::vector_size(32)]] = T;
  static constexpr size_t kLanes = sizeof(Vector) / sizeof(T);
  static constexpr size_t kBatch = 4 * kLanes;
  static constexpr size_t kShort = 16 * kLanes;
  static constexpr auto kAllLanes = std::make_index_sequence<kLanes>{};

  static Vector load(const T* from) {
    Vector value;
    std::memcpy(&value, from, sizeof value);
    return value;
  }
  static void store(T* to, Vector value) { std::memcpy(to, &value, sizeof value); }

  // --- Short runs: Batcher's bitonic network, with the lesser of each pair at the lower index.

  template <size_t kFlip, size_t... kLane>
  static Vector flipped(Vector value, std::index_sequence<kLane...> /*lanes*/) {
    return __builtin_shufflevector(value, value, (kLane ^ kFlip)...);
  }

  static void order(Vector& low, Vector& high) {
    const Vector least = low < high ? low : high;
    high = high < low ? low : high;
    low = least;
  }

  template <size_t kFlip, size_t... kLane>
  static Vector order_lanes(Vector low, std::index_sequence<kLane...> lanes) {
    Vector high = flipped<kFlip>(low, lanes);
    order(low, high);
    return __builtin_shufflevector(low, high,
                                   (kLane < (kLane ^ kFlip) ? kLane : kLanes + kLane)...);
  }

  // Orders each element with the one whose index differs in the bits of kFlip.
  template <size_t kFlip, size_t kCount>
  [[gnu::always_inline]] static void exchange(Vector (&all)[kCount]) {
#pragma GCC unroll 16
    for (size_t i = 0; i < kCount; ++i) {
      const size_t other = i ^ kFlip / kLanes;
      if constexpr (kFlip < kLanes) {
        all[i] = order_lanes<kFlip>(all[i], kAllLanes);
      } else if (i < other) {
        Vector high = flipped<kFlip % kLanes>(all[other], kAllLanes);
        order(all[i], high);
        all[other] = flipped<kFlip % kLanes>(high, kAllLanes);
      }
    }
  }

  template <size_t kDistance, size_t kCount>
  [[gnu::always_inline]] static void merge(Vector (&all)[kCount]) {
    if constexpr (kDistance != 0) {
      exchange<kDistance>(all);
      merge<kDistance / 2>(all);
    }
  }

  template <size_t kRun, size_t kCount>
  [[gnu::always_inline]] static void sort_runs(Vector (&all)[kCount]) {
    if constexpr (kRun > 2) sort_runs<kRun / 2>(all);
    exchange<kRun - 1>(all);
    merge<kRun / 4>(all);
  }

  template <size_t kCount = kShort / kLanes>
  static void sort_short(T* elements, size_t size) {
    if constexpr (kCount > 1) {
      if (size <= kCount / 2 * kLanes) return sort_short<kCount / 2>(elements, size);
    }
    using Limits = std::numeric_limits<T>;
    Vector all[kCount];
    for (Vector& each : all)
      each = Vector{} + (Limits::has_infinity ? Limits::infinity() : Limits::max());
    heap::copy_primitives(all, elements, size * sizeof(T));
    sort_runs<kCount * kLanes>(all);
    heap::copy_primitives(elements, all, size * sizeof(T));
  }

  // --- Partitions

  // The gap between the two sides. Each value is stored at both ends, and one of them moves.
  template <bool kTakesEqual>
  struct Gap {
    void add(T value) {
      *left = right[-1] = value;
      const bool goes_left = kTakesEqual ? value <= pivot : value < pivot;
      left += goes_left;
      right -= !goes_left;
    }

    void add(Vector values) {
      const auto goes_left = kTakesEqual ? values <= pivot : values < pivot;
      const uint32_t set = kLanes == 8 ? _mm256_movemask_ps(reinterpret_cast<__m256>(goes_left))
                                       : _mm256_movemask_pd(reinterpret_cast<__m256d>(goes_left));
      const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(kOrders<kLanes>[set].data()));
      values = reinterpret_cast<Vector>(
          _mm256_permutevar8x32_epi32(reinterpret_cast<__m256i>(values), order));
      store(left, values);
      store(right - kLanes, values);
      left += std::popcount(set);
      right -= kLanes - std::popcount(set);
    }

    T* left;
    T* right;
    T pivot;
  };

  // Returns where the right side starts. Setting a batch aside at each end makes the room to write
  // in, and reading from the end that has less of it keeps that so.
  template <bool kTakesEqual>
  static T* partition(T* first, T* end, T pivot) {
    T aside[3 * kBatch];
    std::memcpy(aside, first, kBatch * sizeof(T));
    std::memcpy(aside + kBatch, end - kBatch, kBatch * sizeof(T));
    Gap<kTakesEqual> gap{first, end, pivot};
    first += kBatch;
    end -= kBatch;
    while (first + kBatch <= end) {
      const bool reads_left = first - gap.left <= gap.right - end;
      const T* from = reads_left ? first : end - kBatch;
      first += reads_left ? kBatch : 0;
      end -= reads_left ? 0 : kBatch;
      const Vector batch[] = {load(from), load(from + kLanes), load(from + 2 * kLanes),
                              load(from + 3 * kLanes)};
      for (const Vector values : batch) gap.add(values);
    }
    size_t size = 2 * kBatch + (end - first);
    std::memcpy(aside + 2 * kBatch, first, kBatch * sizeof(T));
    while (size % kLanes != 0) gap.add(aside[--size]);
    for (size_t i = 0; i < size; i += kLanes) gap.add(load(aside + i));
    return gap.left;
  }

  static T pivot_of(const T* first, size_t size) {
    constexpr size_t kSamples = 2 * kLanes;
    Vector samples[2];
    for (size_t i = 0; i < kSamples; ++i)
      samples[i / kLanes][i % kLanes] = first[(2 * i + 1) * size / (2 * kSamples)];
    sort_runs<kSamples>(samples);
    return samples[1][0];
  }

  static bool sort(T* first, T* end, int depth, FunctionRef<bool(int)> may_partition) {
    while (first + kShort < end) {
      if (!may_partition(depth++)) return false;
      const T pivot = pivot_of(first, end - first);
      T* middle = partition<false>(first, end, pivot);
      if (middle == first) {
        middle = partition<true>(first, end, pivot);
      } else if (!sort(first, middle, depth, may_partition)) {
        return false;
      }
      first = middle;
    }
    sort_short(first, end - first);
    return true;
  }
};

#pragma clang attribute pop

}  // namespace

bool can_sort() { return x64::cpu_features().avx2; }

template <typename T>
bool sort(T* first, T* end, FunctionRef<bool(int)> may_partition) {
  return Sort<T>::sort(first, end, 0, may_partition);
}

template bool sort(int32_t*, int32_t*, FunctionRef<bool(int)>);
template bool sort(int64_t*, int64_t*, FunctionRef<bool(int)>);
template bool sort(float*, float*, FunctionRef<bool(int)>);
template bool sort(double*, double*, FunctionRef<bool(int)>);

}  // namespace bromo::codegen::kernels
