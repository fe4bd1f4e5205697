// Why objects are alive: the shortest paths to them from the roots.
#pragma once

#include "inspect/object_graph.h"

namespace bromo::inspect {

struct PathStep {
  std::string via;  // The field of the step before; for the first, the kind of root.
  std::string description;
  Address address;
  size_t skipped_before;  // Steps that are left out just above this one.
};

struct Path {
  size_t objects;  // How many of those asked about are held in this way. It leads to the nearest.
  std::vector<PathStep> steps;
};

class ShortestPaths {
 public:
  explicit ShortestPaths(const ObjectGraph& graph);

  // The most common ways in which the chosen objects are held, by the classes on the way.
  std::vector<Path> to_objects(FunctionRef<bool(Ref)> is_chosen, size_t max_count) const;
  std::vector<PathStep> to(Vertex end) const;

 private:
  bool continues_chain(Vertex vertex) const;

  const ObjectGraph& graph_;
  std::vector<Vertex> previous_;
  std::vector<Vertex> nearest_first_;
};

}  // namespace bromo::inspect
