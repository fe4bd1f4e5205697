// The lines of -Xlog:gc*, in the form that analysers of G1's log parse.
#pragma once

#include <string>

#include "heap/heap.h"

namespace bromo::metrics {

void log_heap_at_start();
void log_collection(const heap::Collection& collection);
void log_heap_at_exit();

// "GC(3) Pause Young (Normal) (G1 Evacuation Pause) 17M->6M(128M) 0.405ms"
std::string summary_of(const heap::Collection& collection);
// The sizes of the heap and of the metadata, in a few lines.
std::string describe_heap();

}  // namespace bromo::metrics
