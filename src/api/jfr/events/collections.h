// Collections, under G1's names, and what other events need to know of them.
#pragma once

#include "api/jfr/store/event.h"

namespace bromo::jfr {

void listen_to_collector();
// The collector has stopped the world for that long.
void note_pause(Interval pause);

// The newest that has ended since the recorder woke, or zeros.
struct LastCollection {
  int64_t start_ticks;
  size_t heap_used;  // After it.
};
LastCollection last_collection();

}  // namespace bromo::jfr
