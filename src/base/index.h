// Arithmetic on indices.
//
// An index is an unscoped enumeration with no enumerators. It converts to a number, so that it can
// subscript an array, but neither a number nor another kind of index converts to it.
#pragma once

#include <concepts>

#include "base/units.h"

namespace bromo {

// An index's header opts in by declaring `void is_index(TheIndex);`.
template <typename T>
concept Index = requires(T index) { is_index(index); };

template <Index T>
constexpr T operator+(T index, std::integral auto distance) {
  return static_cast<T>(raw(index) + distance);
}

template <Index T>
constexpr T operator-(T index, std::integral auto distance) {
  return static_cast<T>(raw(index) - distance);
}

template <Index T>
constexpr T& operator+=(T& index, std::integral auto distance) {
  return index = index + distance;
}

template <Index T>
constexpr T& operator++(T& index) {
  return index += 1;
}

template <Index T>
constexpr T operator++(T& index, int) {
  return ++index - 1;
}

template <Index T>
constexpr T& operator--(T& index) {
  return index = index - 1;
}

// Lets {fmt} print an index. It is found by argument-dependent lookup.
constexpr auto format_as(Index auto index) { return raw(index); }

}  // namespace bromo
