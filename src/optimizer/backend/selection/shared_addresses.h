// For a target without complex addresses, where decoding a reference takes an instruction, and so
// does adding both an index and a displacement.
#pragma once

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

// The terms of the index of an access.
struct IndexTerms {
  const Node* variable;  // Null if there is none.
  int64_t constant;      // So small that no sum of a few overflows a displacement.
};

IndexTerms split_index(const Node* index);

// Makes those instructions kAddress nodes, which accesses share up to the next safepoint. No pass
// may follow, since an access no longer names its object.
void share_addresses(Graph& graph);

}  // namespace bromo::optimizer
