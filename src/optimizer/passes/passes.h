// The passes. Each takes an analysed graph and leaves it analysed. None reads the heap, and none
// calls another: optimizer/pipeline.cpp lists all that runs.
//
// A pass that returns a bool says whether it has left work for the clean-up passes of its step.
#pragma once

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

// --- scalar
void simplify(Graph& graph);
void simplify_control_flow(Graph& graph);
void remove_dead_code(Graph& graph);
bool duplicate_tails(Graph& graph);
bool split_paths(Graph& graph);

// --- objects
bool replace_allocations(Graph& graph);
bool dissolve_vector_boxes(Graph& graph);
void remove_checkpoints(Graph& graph);
bool coarsen_locks(Graph& graph);

// --- merging
bool merge_range_checks(Graph& graph);
bool merge_loads(Graph& graph);
bool merge_stores(Graph& graph);
void merge_fences(Graph& graph);

// --- loops
bool peel_short_loops(Graph& graph);
bool hoist_from_loops(Graph& graph);
bool remove_empty_loops(Graph& graph);
bool unswitch_loops(Graph& graph);
void remove_polls(Graph& graph);
bool unroll_loops(Graph& graph);

// --- vectorizer
bool vectorize_loops(Graph& graph);

// --- late
bool expand_boxes(Graph& graph);
void expand_vector_boxes(Graph& graph);
void lower(Graph& graph);
void defer_casts(Graph& graph);
void sink_values(Graph& graph);
void derive_addresses(Graph& graph);
void elide_barriers(Graph& graph);

}  // namespace bromo::optimizer
