// Counts what the program holds through Unsafe: direct buffers, arenas and blocks of its own. All
// threads would share the counters, so it does that only under -XX:NativeMemoryTracking.
#pragma once

#include <cstdint>

namespace bromo::metrics {

struct NativeBlocks {
  int64_t count;
  int64_t bytes;
};

bool tracks_native_blocks();
NativeBlocks native_blocks();

// As malloc, realloc and free.
void* allocate_native_block(uint64_t bytes);
void* reallocate_native_block(void* block, uint64_t bytes);
void free_native_block(void* block);

}  // namespace bromo::metrics
