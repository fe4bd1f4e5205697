// The second half of a full collection: sliding compaction of the marked objects. It needs no free
// space, and keeps the objects in order.
#pragma once

#include <cstdint>

namespace bromo::heap {

enum class Compaction : uint8_t {
  kQuick,     // Leaves regions that are nearly full as they are.
  kThorough,  // Leaves only the regions with next to no garbage.
  kPacked,    // On one thread, moves large objects too, so that the free regions form one run.
};

// Afterwards every object is old, and every card is clean.
void compact_heap(Compaction style);

}  // namespace bromo::heap
