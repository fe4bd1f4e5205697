// Measures which optimized code the time goes into, at no cost to that code. A clock arms the polls
// of the running threads, and each thread counts a sample when it takes its next poll.
#pragma once

#include "threads/thread.h"

namespace bromo::runtime {

struct SampledThreads {
  uint32_t running = 0;
  uint32_t listed = 0;
};

// Asks each Java thread that is running for a sample, and waits for none.
SampledThreads request_time_samples(Thread& clock);

// First in the slow path of a poll. It counts in Code::time_samples, if the thread owes a sample.
void take_time_sample(Thread& thread);

}  // namespace bromo::runtime
