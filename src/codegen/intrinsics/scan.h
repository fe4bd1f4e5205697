// Finding the first place in a run that passes a test, for the files that are compiled for each
// width.
//
// `test(read)` compares vectors of `Lane`s. `read(elements)` gives it those at the places in
// question, extended to `Lane`s. A place that passes is still skipped unless `confirm(place)`
// holds.
#pragma once

#include "codegen/intrinsics/operands.h"
#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;

constexpr auto kAlways = [](size_t /*place*/) { return true; };

// Reads `kLanes` places from `at`.
template <typename Lane, size_t kLanes>
struct WholeReader {
  template <typename Element>
  [[gnu::always_inline]] Lanes<Lane, kLanes> operator()(const Element* elements) const {
    return converted_to<Lane>(load<Lanes<Element, kLanes>>(elements + at));
  }

  size_t at;
};

// Reads only `count` places from `at`.
template <typename Lane, size_t kLanes>
struct PartReader {
  template <typename Element>
  [[gnu::always_inline]] Lanes<Lane, kLanes> operator()(const Element* elements) const {
    const auto part = load_first<Lanes<Element, std::max(kLanes, 16 / sizeof(Element))>>(
        elements + at, count * sizeof(Element));
    return converted_to<Lane>(piece_of<kLanes * sizeof(Element)>(part));
  }

  size_t at;
  size_t count;
};

// The first confirmed place of those that `bits` gives from `at`, or `end`. They are all below it.
[[gnu::always_inline]] inline size_t first_confirmed(uint64_t bits, size_t at, size_t end,
                                                     auto confirm) {
  for (; bits != 0; bits &= bits - 1) {
    if (const size_t place = at + std::countr_zero(bits); confirm(place)) return place;
  }
  return end;
}

// There are at most `kLanes` places, and fewer than 64.
template <typename Lane, size_t kLanes>
[[gnu::always_inline]] inline size_t find_in_part(size_t first, size_t end, auto test,
                                                  auto confirm) {
  const uint64_t bits = bits_of(test(PartReader<Lane, kLanes>{first, end - first}));
  const uint64_t beyond = uint64_t{1} << (end - first);
  if constexpr (std::is_same_v<const decltype(confirm), decltype(kAlways)>) {
    return first + std::countr_zero(bits | beyond);
  } else {
    return first_confirmed(bits & (beyond - 1), first, end, confirm);
  }
}

// The first place from `first` that passes, or `end`. Loads from `main` will be aligned.
template <typename Lane>
[[gnu::always_inline]] inline size_t find_first(const Lane* main, size_t first, size_t end,
                                                auto test, auto confirm) {
  constexpr size_t kLanes = kWidth / sizeof(Lane);
  if (end - first < kLanes) return find_in_part<Lane, kLanes>(first, end, test, confirm);
  const auto test_at = [&](size_t at) { return test(WholeReader<Lane, kLanes>{at}); };
  // The last vector overlaps the one before it, so nothing beyond `end` is read.
  const size_t last = end - kLanes;
  for (size_t at = first;;) {
    const size_t place = first_confirmed(bits_of(test_at(at)), at, end, confirm);
    if (place != end || at == last) return place;
    at += kLanes - address_of(main + at) / sizeof(Lane) % kLanes;
    for (; at + 2 * kLanes <= end; at += 2 * kLanes) {
      const auto earlier = test_at(at);
      if (any_of(earlier | test_at(at + kLanes))) {
        if (!any_of(earlier)) at += kLanes;
        break;
      }
    }
    at = std::min(at, last);
  }
}

// Gives `finish` the first of `count` places that passes, or `count`. Each is `bytes_each` of work.
template <typename Lane>
[[gnu::noinline]] LeafResult scan_long(const Lane* main, size_t count, size_t bytes_each,
                                       const auto& test, const auto& confirm, const auto& finish,
                                       auto... objects) {
  const auto find = [=](size_t first, size_t n) {
    return find_first(main, first, first + n, test, confirm) - first;
  };
  return search(count, bytes_each, find, finish, objects...);
}

// The same, for runs of any length. A short one takes no loop and saves no register.
template <typename Lane>
[[gnu::always_inline]] inline LeafResult scan(const Lane* main, size_t count, auto test,
                                              auto finish, auto... objects) {
  constexpr size_t kLanes = kShortWidth / sizeof(Lane);
  if (count > kLanes) {
    // Only these copies have to be in memory.
    return scan_long(main, count, 1, decltype(test){test}, kAlways, decltype(finish){finish},
                     objects...);
  }
  return finish(find_in_part<Lane, kLanes>(0, count, test, kAlways));
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE
