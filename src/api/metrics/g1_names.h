// Monitoring tools sort collectors, pools and causes by tables of names. So Bromo's go by those of
// G1, which every such table has. docs/monitoring.md gives the mapping.
#pragma once

#include "heap/heap.h"

namespace bromo::metrics {

const char* name_of(heap::Pool pool);
const char* name_of(heap::Collector collector);
// Of a notification, such as "end of minor GC".
const char* action_of(heap::Collector collector);
const char* cause_of(const heap::Collection& collection);
// Of the log, such as "Pause Young (Normal) (G1 Evacuation Pause)".
std::string title_of(const heap::Collection& collection);

}  // namespace bromo::metrics
