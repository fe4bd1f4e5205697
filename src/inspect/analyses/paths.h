// Why objects are alive: the shortest paths to them from the roots. A path from a lasting root,
// such as a static field, wins over any from a stack, which explains only the present moment.
#pragma once

#include "inspect/analyses/object_graph.h"

namespace bromo::inspect {

struct PathStep {
  std::string via;  // The field of the step before; for the first, the kind of root.
  std::string description;
  Address address;
  size_t skipped_before;  // Steps that are left out just above this one.
};

// A way in which objects are held. Its steps lead to the nearest of them.
struct Path {
  size_t objects;
  size_t weight;
  std::vector<PathStep> steps;
};

struct Paths {
  size_t objects;  // All that were asked about and are reachable.
  std::vector<Path> paths;
};

class ShortestPaths {
 public:
  explicit ShortestPaths(const ObjectGraph& graph);

  // The heaviest ways in which objects are held, by the classes on the way. An object without a
  // weight is not asked about.
  Paths to_objects(FunctionRef<size_t(Vertex)> weight_of, size_t max_count) const;
  // Empty if the object is not reachable.
  std::vector<PathStep> to(Vertex end) const;

 private:
  bool continues_chain(Vertex vertex) const;

  const ObjectGraph& graph_;
  IndexedVector<Vertex, Vertex> previous_;
  std::vector<Vertex> nearest_first_;
};

}  // namespace bromo::inspect
