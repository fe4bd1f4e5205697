// How an intrinsic reaches the arrays that it works on.
#pragma once

#include "codegen/intrinsics/intrinsics.h"
#include "codegen/intrinsics/long_runs.h"
#include "heap/access.h"

namespace bromo::codegen {

template <typename T>
T* elements_of(Ref array) {
  return &array.field<T>(kArrayElementsOffset);
}

// Whether the array, whose elements are `Stored`s, has `count` `T`s from the `start`-th. A negative
// number counts as more than any array has.
template <typename T, typename Stored = T>
bool has_range(Ref array, uint32_t start, uint32_t count) {
  return !array.is_null() && (uint64_t{start} + count) * sizeof(T) <=
                                 static_cast<uint32_t>(array.array_length()) * sizeof(Stored);
}

// Null unless the array, whose elements are `Stored`s, has `count` `T`s from the `start`-th.
template <typename T, typename Stored = T>
T* range_of(Ref array, int64_t start, int64_t count) {
  if (array.is_null() || (start | count) < 0 ||
      (start + count) * sizeof(T) > array.array_length() * sizeof(Stored)) {
    return nullptr;
  }
  return elements_of<T>(array) + start;
}

// How many `T`s a byte array has room for; -1 for null.
template <typename T>
int32_t capacity_of(Ref bytes) {
  return bytes.is_null() ? -1 : static_cast<int32_t>(bytes.array_length() / sizeof(T));
}

// Bytes that a cipher takes from one array and puts into another, or into the same.
struct Transfer {
  Transfer(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count)
      : input{range_of<uint8_t>(from, from_index, count)},
        output{range_of<uint8_t>(to, to_index, count)},
        count{static_cast<size_t>(count)} {}

  bool is_in_bounds() const { return input != nullptr && output != nullptr; }
  // Whether the output also stays `lead` bytes behind any input that it overwrites.
  bool can_go_forwards(size_t lead = 0) const {
    return is_in_bounds() && (output + lead <= input || output >= input + count);
  }

  const uint8_t* input;
  uint8_t* output;
  size_t count;
};

}  // namespace bromo::codegen
