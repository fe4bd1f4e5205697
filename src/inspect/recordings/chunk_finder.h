// A flight recording is a series of chunks, each of which can be read without the others.
#pragma once

#include <string_view>
#include <vector>

#include "heapwalk/objects/memory.h"

namespace bromo::inspect::jfr {

inline constexpr std::string_view kMagic{"FLR\0", 4};

struct ChunkExtent {
  size_t offset;  // In the file.
  std::string_view events;
  bool is_cut;               // It should be longer.
  uint64_t last_checkpoint;  // These two are positions in the chunk. A cut may have lost them.
  uint64_t last_metadata;
  int64_t start_nanos;  // Since 1970. Adding the duration does not overflow.
  int64_t duration_nanos;
  int64_t start_ticks;
  int64_t ticks_per_second;  // Positive.
};

// After damage, it looks for the next chunk's header. `name` is for the caveats.
std::vector<ChunkExtent> find_chunks(std::string_view file, std::string_view name,
                                     heapwalk::Caveats& caveats);

}  // namespace bromo::inspect::jfr
