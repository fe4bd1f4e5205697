// The order of the collector's steps and pauses. An evacuation in progress always goes first; the
// old cycle has the time between evacuations.
#pragma once

#include "heap/cycles/pause.h"
#include "heap/evacuation/evacuation_plan.h"
#include "heap/heap.h"

namespace bromo::heap {

// Resets the collector for an empty heap.
void start_collector();

// Takes a step of whatever collection is under way, or the pause that it waits for. May thus reach
// a safepoint. Returns kDone if no collection is under way, and never kNeedsPause.
Progress help_collect(Thread& thread, int64_t deadline, uint32_t workers = 1);

// Begins an evacuation, and goes on with it for the length of a pause. The caller has seen, in a
// ThreadListScope that still lasts, that no evacuation is in progress. `adjust` may change the
// plan.
void collect_young(Thread& thread, Cause cause, void (*adjust)(EvacuationPlan&) = nullptr);

// Brings the evacuation and the marking in progress to their ends.
void finish_traces(Pause& pause);

// Tells the VM's descriptor what the collector is doing.
void publish_phase();

}  // namespace bromo::heap
