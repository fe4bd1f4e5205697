// For a target that loads or stores two registers at once.
#pragma once

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

// Brings two plain loads, or two plain stores, of neighbouring memory next to each other. It
// follows `share_addresses`, which gives them one base.
void pair_accesses(Graph& graph);

}  // namespace bromo::optimizer
