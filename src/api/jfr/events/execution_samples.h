// Samples of what threads are running: by their CPU time, and by the clock for native methods.
#pragma once

#include "api/jfr/store/types.h"
#include "threads/thread.h"

namespace bromo::jfr {

// For one of the three types of samples. 0 turns it off.
void set_sample_period(Type type, int64_t nanos);

// Turns the samples that wait into events. It reaches no safepoint.
void collect_samples();

// For the recorder's thread. Returns the monotonic time by which it is to be called again.
int64_t sample_periodically(Thread& thread);

}  // namespace bromo::jfr
