// Counts and logs the stops of the world.
#pragma once

#include <cstdint>

namespace bromo {

struct SafepointStatistics {
  int64_t count;
  int64_t nanos;           // From the request until the threads were released.
  int64_t stopping_nanos;  // The part of that in which some had not stopped yet.
};

SafepointStatistics safepoint_statistics();

// The caller holds the list of threads. The times are monotonic.
void record_safepoint(const char* reason, int64_t start_nanos, int64_t stopped_nanos,
                      int64_t end_nanos);

}  // namespace bromo
