// What each object retains: the objects that would be freed with it.
#pragma once

#include "inspect/analyses/dominators.h"
#include "inspect/analyses/object_graph.h"

namespace bromo::inspect {

class DominatorTree {
 public:
  explicit DominatorTree(const ObjectGraph& source);

  size_t object_count() const { return dominators_.vertex.size() - 1; }
  size_t heap_bytes() const { return retained_[kTop]; }

  Vertex vertex(Position position) const { return dominators_.vertex[position]; }
  Position parent(Position position) const { return dominators_.parent[position]; }
  size_t retained_bytes(Position position) const { return retained_[position]; }
  // kTop if the reference leads to no reachable object.
  Position position_at(Address reference) const { return positions_[graph.vertex_at(reference)]; }

  template <typename Visit>
  void for_each_object(Visit visit) const {
    for (Position next = kTop + 1; next < retained_.end_id(); ++next) visit(next);
  }

  template <typename Visit>
  void for_each_child(Position parent, Visit visit) const {
    for (Position child = first_child_[parent]; child != kTop; child = next_sibling_[child])
      visit(child);
  }

  const ObjectGraph& graph;

 private:
  Dominators dominators_;
  IndexedVector<Vertex, Position> positions_;
  IndexedVector<Position, size_t> retained_;
  IndexedVector<Position, Position> first_child_;  // In these two, kTop ends a list.
  IndexedVector<Position, Position> next_sibling_;
};

}  // namespace bromo::inspect
