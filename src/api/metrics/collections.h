// Passes the collector's reports on to the log and to those who listen.
#pragma once

#include <vector>

#include "heap/heap.h"

namespace bromo::metrics {

// The heap's hook of that name.
void collection_ended(const heap::Collection& collection);

// A listener is called as that hook is, from now on. It reaches no safepoint.
using CollectionListener = void (*)(const heap::Collection& collection);
void add_collection_listener(CollectionListener listener);

// The last few, oldest first.
std::vector<heap::Collection> recent_collections();

}  // namespace bromo::metrics
