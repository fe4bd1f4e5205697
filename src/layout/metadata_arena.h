#pragma once

#include <new>

#include "layout/link.h"

namespace bromo {

// The metadata of one loader, or of one hidden class that can die alone. It lives in its own first
// chunk. Any thread may allocate from it.
class MetadataArena {
 public:
  static MetadataArena& create();
  // Frees everything in the arena, and the arena.
  void destroy();

  // Zeroed and 8-aligned. Running out of metadata space ends the VM; see metadata_limit.h.
  void* allocate(size_t bytes);

  template <typename T>
  T* make() {
    return new (allocate(sizeof(T))) T{};
  }

  template <typename T>
  std::span<T> make_array(size_t count) {
    return {static_cast<T*>(allocate(count * sizeof(T))), count};
  }

 private:
  struct Chunk {
    Link<Chunk> previous;
    uint32_t size;
  };

  static Chunk* new_chunk(size_t size, Chunk* previous);

  Link<Chunk> last_chunk_;
  uint32_t top_ = 0;
  uint32_t limit_ = 0;
  uint32_t total_bytes_ = 0;
};

}  // namespace bromo
