// What has grown or shrunk between two heaps. Objects move, so only names can be matched.
#pragma once

#include <map>

#include "heapwalk/histogram.h"
#include "inspect/analyses/dominator_tree.h"

namespace bromo::inspect {

struct Amount {
  size_t objects;
  size_t bytes;
};

using AmountsByName = std::map<std::string, Amount>;

// All that a comparison needs of a heap.
struct HeapSummary {
  AmountsByName classes;
  // What each static field retains; and by class, what the objects retain that nothing dominates.
  AmountsByName holders;
};

struct Change {
  std::string name;
  Amount before;
  Amount after;
};

// Only what has changed, and most grown first.
struct Comparison {
  Change total;
  std::vector<Change> holders;
  std::vector<Change> classes;
};

HeapSummary summarize(const DominatorTree& tree, const heapwalk::Histogram& histogram);
Comparison compare(const HeapSummary& before, const HeapSummary& after);

// Leaves that many of the largest changes in each list, whether up or down.
void keep_largest(Comparison& comparison, size_t count);

inline int64_t growth(size_t before, size_t after) { return static_cast<int64_t>(after - before); }

}  // namespace bromo::inspect
