// Turns a method's bytecode, and that of all it inlines, into a graph.
#pragma once

#include "optimizer/inlining/plan.h"
#include "optimizer/ir/graph.h"
#include "optimizer/view/vm_view.h"

namespace bromo::optimizer {

// Fills and analyses a new graph, unless the findings have a bailout reason or a better benefit.
// The thread is running. The graph's objects, and the mirrors that keep its classes loaded, are in
// local handles.
Findings build_graph(Thread& thread, Graph& graph, Transcript* transcript, const Plan& plan);

}  // namespace bromo::optimizer
