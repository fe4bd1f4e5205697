// Turns a method's bytecode, and that of all it inlines, into a graph.
#pragma once

#include "optimizer/ir/graph.h"
#include "optimizer/view/vm_view.h"

namespace bromo::optimizer {

// Fills and analyses a new graph. Returns why the method cannot be optimized, or null. The thread
// is running. The graph's objects, and the mirrors that keep its classes loaded, are in local
// handles.
const char* build_graph(Thread& thread, Graph& graph, Transcript* transcript);

}  // namespace bromo::optimizer
