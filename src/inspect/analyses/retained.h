// What holds the memory: the dominator tree, folded so that a person can read it.
#pragma once

#include <span>

#include "inspect/analyses/dominator_tree.h"

namespace bromo::inspect {

// One object, or the objects of one class that the parent's objects hold. A chain of them counts as
// one group, so a linked list is one node.
struct RetainedNode {
  std::string description;
  std::string held_by;  // The field or root, if one object is held directly.
  Address address;      // Of the object that retains most.
  size_t objects;
  size_t shallow_bytes;
  size_t retained_bytes;               // What would be freed with the objects.
  std::vector<RetainedNode> children;  // Largest first, without the small ones.
};

struct RetainedLimits {
  double min_percent;  // Of all reachable bytes.
  uint32_t depth;
};

// The top node stands for the whole heap.
RetainedNode find_retained(const DominatorTree& tree, RetainedLimits limits);

// Folds what lies below `parents`, by class alone. None of the parents dominates another.
std::vector<RetainedNode> fold_children(const DominatorTree& tree,
                                        std::span<const Position> parents, RetainedLimits limits);

}  // namespace bromo::inspect
