#include "api/metrics/native_blocks.h"

#include <malloc.h>

#include <cstdlib>

#include "base/atomic.h"
#include "base/options/flags.h"

namespace bromo::metrics {
namespace {

constinit NativeBlocks totals{};

// `sign` is 1 for a block that has come, and -1 for one that is about to go.
void* count(void* block, int64_t sign) {
  if (block != nullptr && tracks_native_blocks()) {
    fetch_add(totals.count, sign);
    fetch_add(totals.bytes, sign * static_cast<int64_t>(malloc_usable_size(block)));
  }
  return block;
}

}  // namespace

bool tracks_native_blocks() {
  static const bool is_asked = [] {
    const FlagValue off = std::string{"off"};
    return given_value("NativeMemoryTracking").value_or(off) != off;
  }();
  return is_asked;
}

NativeBlocks native_blocks() { return {load_relaxed(totals.count), load_relaxed(totals.bytes)}; }

void* allocate_native_block(uint64_t bytes) { return count(std::malloc(bytes), 1); }

// The library never asks for 0 bytes, so null means that the old block is still there.
void* reallocate_native_block(void* block, uint64_t bytes) {
  void* moved = std::realloc(count(block, -1), bytes);
  count(moved != nullptr ? moved : block, 1);
  return moved;
}

void free_native_block(void* block) { std::free(count(block, -1)); }

}  // namespace bromo::metrics
