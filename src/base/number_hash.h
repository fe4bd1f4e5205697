// A hash for tables with a power of two of buckets, whose keys may all have the same low bits.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bromo {

struct NumberHash {
  size_t operator()(uint64_t number) const { return number * 0x9E3779B97F4A7C15 >> 32; }
  size_t operator()(const void* pointer) const {
    return (*this)(reinterpret_cast<uintptr_t>(pointer));
  }
};

}  // namespace bromo
