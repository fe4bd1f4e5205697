// Turns the collector's events into the `Collection` reports of heap.h.
#pragma once

#include "heap/heap.h"

namespace bromo::heap {

// For an empty heap.
void reset_statistics();

// For a young or full collection, which starts in a pause, once the threads' buffers are retired.
void record_start(Collection::Kind kind, Cause cause);
void record_end();

// An old cycle has freed the regions in which nothing lives; and later, it has no batch left.
void record_cleanup();
void record_old_cycle_end();

// A pause starts before the world is stopped, and ends before the world runs again. Both give the
// time.
enum class Holdup : uint8_t { kPause, kStall };
int64_t record_holdup_start(Holdup holdup);
int64_t record_holdup_end(Holdup holdup);
// Hands the finished reports to `hooks.collection_ended`. After each pause, so that no thread waits
// for the log.
void publish_collections();

// The delay of all collections, up to this moment.
int64_t total_delay_nanos();

}  // namespace bromo::heap
