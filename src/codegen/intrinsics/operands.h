// How an intrinsic reaches the arrays that it works on.
#pragma once

#include "codegen/intrinsics/intrinsics.h"
#include "codegen/intrinsics/long_runs.h"
#include "heap/access.h"

namespace bromo::codegen {

// Null unless the array, whose elements are `Stored`s, has `count` `T`s from the `start`-th.
template <typename T, typename Stored = T>
T* range_of(Ref array, int64_t start, int64_t count) {
  if (array.is_null() || (start | count) < 0 ||
      (start + count) * sizeof(T) > array.array_length() * sizeof(Stored)) {
    return nullptr;
  }
  return &array.field<T>(kArrayElementsOffset) + start;
}

// How many `T`s a byte array has room for; -1 for null.
template <typename T>
int32_t capacity_of(Ref bytes) {
  return bytes.is_null() ? -1 : static_cast<int32_t>(bytes.array_length() / sizeof(T));
}

}  // namespace bromo::codegen
