#pragma once

#include <algorithm>
#include <new>

#include "layout/objects/link.h"

namespace bromo {

// The metadata of one loader, or of one hidden class that can die alone. It lives in its own first
// chunk. Any thread may allocate from it. Each allocation fails when the metadata space is full:
// see linker/tables/metadata_room.h.
class MetadataArena {
 public:
  // The first chunk has room for `expected_bytes`.
  [[nodiscard]] static MetadataArena* create(size_t expected_bytes = 0);
  // Frees everything in the arena, and the arena.
  void destroy();

  // Zeroed. The alignment is at most 8.
  [[nodiscard]] void* allocate(size_t bytes, size_t alignment = 8);

  template <typename T>
  [[nodiscard]] T* make() {
    void* memory = allocate(sizeof(T), alignof(T));
    return memory == nullptr ? nullptr : new (memory) T{};
  }

  template <typename T>
  [[nodiscard]] bool make_array(LinkSpan<T>& array, size_t count) {
    void* memory = count == 0 ? nullptr : allocate(count * sizeof(T), alignof(T));
    if (memory == nullptr && count != 0) return false;
    array = std::span{static_cast<T*>(memory), count};
    return true;
  }

  template <typename T, typename Range>
  [[nodiscard]] bool copy_array(LinkSpan<T>& array, const Range& elements) {
    if (!make_array(array, elements.size())) return false;
    std::ranges::copy(elements, array.begin());
    return true;
  }

  size_t total_bytes() const { return total_bytes_; }
  size_t free_bytes() const { return free_bytes_; }

 private:
  struct Chunk {
    Link<Chunk> previous;
    uint32_t size;
  };

  static Chunk* new_chunk(size_t least_bytes, Chunk* previous);
  void* allocate_in_new_chunk(size_t bytes);

  Link<Chunk> last_chunk_;
  Link<uint8_t> top_;
  uint32_t free_bytes_ = 0;
  uint32_t total_bytes_ = 0;
};

}  // namespace bromo
