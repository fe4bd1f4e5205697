#include "layout/metadata/metadata_arena.h"

#include "base/mutex.h"
#include "layout/metadata/address_space.h"

namespace bromo {
namespace {

// On average half of the newest chunk is unused, so a chunk is a small share of its arena.
constexpr size_t kTotalPerChunk = 16;
constexpr size_t kSmallestChunkBytes = 512;
constexpr size_t kLargestChunkBytes = 64 * kKiB;

// Arenas are plain data, so their lock lives outside them. It is held for a few instructions.
constinit Mutex allocation_mutex;

}  // namespace

MetadataArena::Chunk* MetadataArena::new_chunk(size_t least_bytes, Chunk* previous) {
  const size_t size = align_up(sizeof(Chunk) + least_bytes, size_t{1} << kMetadataGranuleShift);
  const Address block = allocate_block(Space::kMetadata, size);
  if (block == 0) return nullptr;
  return new (at_address<void>(block)) Chunk{previous, static_cast<uint32_t>(size)};
}

MetadataArena* MetadataArena::create(size_t expected_bytes) {
  static_assert(sizeof(Chunk) % 8 == 0);
  Chunk* chunk = new_chunk(sizeof(MetadataArena) + expected_bytes, nullptr);
  if (chunk == nullptr) return nullptr;
  auto* arena = new (chunk + 1) MetadataArena;
  arena->last_chunk_ = chunk;
  arena->top_ = reinterpret_cast<uint8_t*>(arena + 1);
  arena->free_bytes_ = chunk->size - sizeof(Chunk) - sizeof(MetadataArena);
  arena->total_bytes_ = chunk->size;
  return arena;
}

void MetadataArena::destroy() {
  for (Chunk* chunk = last_chunk_; chunk != nullptr;) {
    Chunk* previous = chunk->previous;
    free_block(Space::kMetadata, address_of(chunk), chunk->size);
    chunk = previous;
  }
}

void* MetadataArena::allocate(size_t bytes, size_t alignment) {
  const MutexLock lock{allocation_mutex};
  const size_t padding = align_up(top_.bits(), alignment) - top_.bits();
  if (padding + bytes > free_bytes_) return allocate_in_new_chunk(bytes);
  uint8_t* memory = top_.get() + padding;
  top_ = memory + bytes;
  free_bytes_ -= padding + bytes;
  return memory;
}

void* MetadataArena::allocate_in_new_chunk(size_t bytes) {
  const size_t usual =
      std::clamp(total_bytes_ / kTotalPerChunk, kSmallestChunkBytes, kLargestChunkBytes);
  // A large request gets a chunk of its own, so that the rest of the current one is not wasted. So
  // does a small request when the space has only small gaps left.
  Chunk* chunk = bytes <= usual / 4 ? new_chunk(usual - sizeof(Chunk), last_chunk_) : nullptr;
  if (chunk == nullptr) chunk = new_chunk(bytes, last_chunk_);
  if (chunk == nullptr) return nullptr;
  last_chunk_ = chunk;
  total_bytes_ += chunk->size;
  auto* memory = reinterpret_cast<uint8_t*>(chunk + 1);
  if (const size_t rest = chunk->size - sizeof(Chunk) - bytes; rest > free_bytes_) {
    top_ = memory + bytes;
    free_bytes_ = rest;
  }
  return memory;
}

}  // namespace bromo
