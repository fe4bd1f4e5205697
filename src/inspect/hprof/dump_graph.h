// All objects of a heap dump, garbage too, numbered in the order of their ids.
#pragma once

#include "inspect/hprof/dump_threads.h"

namespace bromo::inspect {

class DumpGraph final : public ObjectGraph {
 public:
  DumpGraph(DumpReader& reader, const DumpThreads& threads);

  Vertex vertex_limit() const override { return dump_.objects.end_id(); }
  Vertex vertex_at(Address reference) const override { return reader_.vertex_at(reference); }
  Address address_of(Vertex vertex) const override { return dump_.objects[vertex].id; }
  TypeId type_of(Vertex vertex) const override { return reader_.type_of(dump_.objects[vertex]); }
  size_t size_of(Vertex vertex) const override { return reader_.size_of(dump_.objects[vertex]); }
  bool is_mirror(Vertex vertex) const override { return dump_.objects[vertex].is_mirror; }

  IndexedVector<Vertex, bool> find_reachable() const;

 private:
  void for_each_reference(Vertex object, FunctionRef<void(Vertex)> visit) const override;
  std::string describe_root(size_t index) const override;

  bool is_never_unloaded(const DumpedClass& type) const;

  DumpReader& reader_;
  const DumpContents& dump_;
  const DumpThreads& threads_;
  std::vector<DumpedRoot> root_details_;  // In the order of `roots`.
  IndexedVector<TypeId, bool> is_root_class_;
};

}  // namespace bromo::inspect
