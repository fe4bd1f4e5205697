// Samples of allocations wait, and are encoded in batches: one alone would find all of the
// encoder's code and tables out of the processor's caches.
#pragma once

#include "api/jfr/store/event.h"

namespace bromo::jfr {

void queue_allocation_sample(Thread& thread, const Class& type, uint64_t weight, Interval when);
// It reads no object. It has to run before a class is freed, and before the event is turned off.
void emit_allocation_samples();

}  // namespace bromo::jfr
