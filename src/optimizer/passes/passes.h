// The passes. Each takes an analysed graph and leaves it analysed, and none reads the heap.
#pragma once

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

void simplify(Graph& graph);
void simplify_control_flow(Graph& graph);
void remove_dead_code(Graph& graph);
// Those three, after a pass that has copied blocks.
void clean_up(Graph& graph);
void duplicate_tails(Graph& graph);
void peel_short_loops(Graph& graph);
void unswitch_loops(Graph& graph);
void replace_allocations(Graph& graph);
void coarsen_locks(Graph& graph);
void hoist_from_loops(Graph& graph);
void remove_empty_loops(Graph& graph);
void remove_polls(Graph& graph);
void vectorize_loops(Graph& graph);
void unroll_loops(Graph& graph);
void unroll_branching_loops(Graph& graph);
void expand_boxes(Graph& graph);
void lower(Graph& graph);
void sink_values(Graph& graph);
void derive_addresses(Graph& graph);
void elide_barriers(Graph& graph);

struct Pass {
  const char* name;
  void (*run)(Graph&);
};

// All that runs between the graph builder and the backend, in order.
std::span<const Pass> pipeline();

}  // namespace bromo::optimizer
