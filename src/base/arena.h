// Scratch memory for one job, such as a compilation: allocated by bumping, freed all at once.
#pragma once

#include <new>
#include <span>
#include <utility>
#include <vector>

#include "base/units.h"

namespace bromo {

// The arena never runs destructors.
class Arena : Immovable {
 public:
  Arena() = default;
  ~Arena();

  // Returns uninitialised memory, aligned for any scalar.
  void* allocate(size_t bytes) {
    bytes = align_up(bytes, kAlignment);
    if (bytes > limit_ - top_) grow(bytes);
    top_ += bytes;
    return at_address<void>(top_ - bytes);
  }

  template <typename T, typename... Args>
  T* make(Args&&... args) {
    return new (allocate(sizeof(T))) T{std::forward<Args>(args)...};
  }

  template <typename T>
  std::span<T> make_array(size_t count, const T& initial = T{}) {
    T* elements = static_cast<T*>(allocate(count * sizeof(T)));
    for (size_t i = 0; i < count; ++i) new (elements + i) T(initial);
    return {elements, count};
  }

  size_t reserved_bytes() const { return reserved_bytes_; }

 private:
  static constexpr size_t kAlignment = 8;
  struct Chunk {
    Chunk* previous;
  };

  void grow(size_t bytes);

  Chunk* last_chunk_ = nullptr;
  Address top_ = 0;
  Address limit_ = 0;
  size_t reserved_bytes_ = 0;
};

template <typename T>
struct ArenaAllocator {
  using value_type = T;

  ArenaAllocator(Arena& owner) : arena{&owner} {}
  template <typename Other>
  ArenaAllocator(const ArenaAllocator<Other>& other) : arena{other.arena} {}

  T* allocate(size_t count) { return static_cast<T*>(arena->allocate(count * sizeof(T))); }
  void deallocate(T* /*elements*/, size_t /*count*/) {}
  bool operator==(const ArenaAllocator&) const = default;

  Arena* arena;
};

template <typename T>
using ArenaVector = std::vector<T, ArenaAllocator<T>>;

}  // namespace bromo
