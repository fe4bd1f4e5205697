#pragma once

#include "heapwalk/snapshot.h"

namespace bromo::heapwalk {

// The objects that the roots lead to, after `Snapshot::read_heap`. It needs two bits for each
// eight bytes of heap, whatever the shape of the graph.
ObjectSet find_reachable(Snapshot& snapshot);

}  // namespace bromo::heapwalk
