// The memory in ThreadLocals, added up across threads. No one object dominates it, so the dominator
// tree shows only each thread's part.
#pragma once

#include "inspect/analyses/dominator_tree.h"

namespace bromo::inspect {

// The entries of one ThreadLocal in the threads' maps. ThreadLocals that have only one entry, or
// have been collected, are put together by the class of their values, and have no key.
struct ThreadLocalUse {
  Vertex key;
  std::vector<Position> entries;  // Each has a value, and none dominates another.
  size_t threads;
  size_t retained_bytes;
};

std::vector<ThreadLocalUse> find_thread_locals(const DominatorTree& tree);

}  // namespace bromo::inspect
