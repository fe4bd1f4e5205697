// The reachable objects of a VM, numbered in address order.
#pragma once

#include "heapwalk/snapshot.h"
#include "inspect/analyses/object_graph.h"

namespace bromo::inspect {

class VmGraph final : public ObjectGraph {
 public:
  // `reachable` is what `find_reachable` gave. All three outlive this.
  VmGraph(heapwalk::Snapshot& snapshot, heapwalk::ObjectReader& reader,
          const heapwalk::ObjectSet& reachable);

  Vertex vertex_limit() const override { return objects_.end_id(); }
  Vertex vertex_at(Address reference) const override;
  Address address_of(Vertex vertex) const override { return objects_[vertex].address(); }
  TypeId type_of(Vertex vertex) const override;
  size_t size_of(Vertex vertex) const override;
  bool is_mirror(Vertex vertex) const override;

 private:
  void for_each_reference(Vertex object, FunctionRef<void(Vertex)> visit) const override;
  std::string describe_root(size_t index) const override;

  Vertex vertex_of(Ref reference) const;

  heapwalk::Snapshot& snapshot_;
  const heapwalk::ObjectSet& reachable_;
  std::vector<Vertex> first_vertices_;  // For each word of the set's bits.
  IndexedVector<Vertex, Ref> objects_;
};

}  // namespace bromo::inspect
