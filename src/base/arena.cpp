#include "base/arena.h"

#include <algorithm>

namespace bromo {

Arena::~Arena() {
  while (last_chunk_ != nullptr) {
    operator delete(std::exchange(last_chunk_, last_chunk_->previous));
  }
}

void Arena::grow(size_t bytes) {
  // Chunks stay below malloc's mmap threshold, so that short jobs reuse warm memory.
  const size_t size =
      std::max(std::clamp(reserved_bytes_, 4 * kKiB, 120 * kKiB), bytes + sizeof(Chunk));
  last_chunk_ = new (operator new(size)) Chunk{last_chunk_};
  top_ = address_of(last_chunk_ + 1);
  limit_ = address_of(last_chunk_) + size;
  reserved_bytes_ += size;
}

}  // namespace bromo
