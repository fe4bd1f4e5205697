#include "inspect/analyses/dominator_tree.h"

#include <utility>

namespace bromo::inspect {

DominatorTree::DominatorTree(const ObjectGraph& source)
    : graph{source},
      dominators_{find_dominators(graph.vertex_limit(),
                                  [&](Vertex from, FunctionRef<void(Vertex)> visit) {
                                    graph.for_each_successor(from, visit);
                                  })},
      positions_(raw(graph.vertex_limit())),
      retained_(dominators_.vertex.size()),
      first_child_(retained_.size()),
      next_sibling_(retained_.size()) {
  for (Position next = retained_.end_id() - 1; next != kTop; --next) {
    positions_[vertex(next)] = next;
    retained_[next] += graph.size_of(vertex(next));
    retained_[parent(next)] += retained_[next];
    next_sibling_[next] = std::exchange(first_child_[parent(next)], next);
  }
}

}  // namespace bromo::inspect
