// The reachable objects, numbered without gaps so that algorithms can keep their data in arrays.
#pragma once

#include "heapwalk/snapshot.h"

namespace bromo::inspect {

// From 1, in address order.
using Vertex = uint32_t;
// It stands above all roots.
inline constexpr Vertex kSuperRoot = 0;

class ObjectGraph : Immovable {
 public:
  // `reachable` is what `find_reachable` gave, and outlives this.
  ObjectGraph(heapwalk::Snapshot& source, const heapwalk::ObjectSet& reachable);

  uint32_t vertex_count() const { return static_cast<uint32_t>(objects_.size()); }
  Ref object(Vertex vertex) const { return objects_[vertex]; }

  // kSuperRoot if the reference leads to no reachable object.
  Vertex vertex_of(Ref reference) const {
    if (!reachable_.covers(reference) || !reachable_.contains(reference)) {
      reference = snapshot.heap.resolve(reference);
      if (reference.is_null() || !reachable_.contains(reference)) return kSuperRoot;
    }
    const size_t bit = (reference.offset() - kHeapOffset) / kFinestAlignment;
    const size_t word = bit / HeapBitmap::kBitsPerWord;
    const uint64_t below = (uint64_t{1} << (bit % HeapBitmap::kBitsPerWord)) - 1;
    return first_vertices_[word] + std::popcount(reachable_.words()[word] & below);
  }

  template <typename Visit>
  void for_each_successor(Vertex vertex, Visit visit) const {
    const auto follow = [&](Ref reference) {
      if (const Vertex next = vertex_of(reference); next != kSuperRoot) visit(next);
    };
    if (vertex != kSuperRoot) return snapshot.heap.for_each_reference(object(vertex), follow);
    for (const heapwalk::Root& root : snapshot.roots) follow(root.object);
  }

  // How `from` holds `to`: "table", "[12]", "static cache", or what kind of root `to` is. Empty if
  // it does not refer to it itself.
  std::string describe_edge(Vertex from, Vertex to) const;

  heapwalk::Snapshot& snapshot;

 private:
  std::string describe_root(const heapwalk::Root& root) const;

  const heapwalk::ObjectSet& reachable_;
  std::vector<Vertex> first_vertices_;  // For each word of the set's bits.
  std::vector<Ref> objects_;
};

}  // namespace bromo::inspect
