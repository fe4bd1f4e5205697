#include "layout/metadata_arena.h"

#include <algorithm>

#include "base/check.h"
#include "base/mutex.h"
#include "layout/address_space.h"

namespace bromo {
namespace {

constexpr size_t kChunkGranule = 256;
constexpr size_t kFirstChunkBytes = kKiB;
constexpr size_t kLargestChunkBytes = 64 * kKiB;

// Arenas are plain data, so their lock lives outside them. It is held for a few instructions.
constinit Mutex allocation_mutex;

}  // namespace

MetadataArena::Chunk* MetadataArena::new_chunk(size_t size, Chunk* previous) {
  const Address block = allocate_block(Space::kMetadata, size);
  if (block == 0) exit_for_lack_of_memory("class metadata");
  return new (at_address<void>(block)) Chunk{previous, static_cast<uint32_t>(size)};
}

MetadataArena& MetadataArena::create() {
  static_assert(sizeof(Chunk) % 8 == 0 && sizeof(MetadataArena) % 8 == 0);
  Chunk* chunk = new_chunk(kFirstChunkBytes, nullptr);
  auto* arena = new (chunk + 1) MetadataArena;
  arena->last_chunk_ = chunk;
  arena->top_ = window_offset(address_of(arena + 1));
  arena->limit_ = window_offset(address_of(chunk)) + kFirstChunkBytes;
  arena->total_bytes_ = kFirstChunkBytes;
  return *arena;
}

void MetadataArena::destroy() {
  for (Chunk* chunk = last_chunk_; chunk != nullptr;) {
    Chunk* previous = chunk->previous;
    free_block(Space::kMetadata, address_of(chunk), chunk->size);
    chunk = previous;
  }
}

void* MetadataArena::allocate(size_t bytes) {
  bytes = align_up(bytes, 8);
  const MutexLock lock{allocation_mutex};
  if (bytes <= limit_ - top_) {
    top_ += bytes;
    return at_address<void>(window_base + top_ - bytes);
  }
  const size_t usual = std::clamp<size_t>(total_bytes_ / 4, kFirstChunkBytes, kLargestChunkBytes);
  const size_t needed = bytes + sizeof(Chunk);
  // A large request gets a chunk of its own, so that the rest of the current one is not wasted.
  const size_t size = align_up(needed > usual / 4 ? needed : usual, kChunkGranule);
  last_chunk_ = new_chunk(size, last_chunk_);
  total_bytes_ += size;
  if (size - needed > limit_ - top_) {
    top_ = last_chunk_.bits() + needed;
    limit_ = last_chunk_.bits() + size;
  }
  return last_chunk_.get() + 1;
}

}  // namespace bromo
