// The objects that cannot be kept: instances of classes that will be initialised again, and all
// objects that lead strongly to such instances.
#pragma once

#include <tsl/robin_map.h>

#include <string>

#include "cache/snapshot/object_graph.h"

namespace bromo::cache {

class UnfitObjects {
 public:
  // Finds the unfit objects that the roots lead to. A referent or a cached conversion that is unfit
  // is cleared.
  explicit UnfitObjects(std::span<const Ref> roots);

  bool contains(Ref object) const { return causes_.contains(object.bits()); }
  // Lists the classes on the path from an unfit object to the cause.
  std::string explain(Ref object) const;

 private:
  tsl::robin_map<uint32_t, Ref> causes_;  // The next object on that path, or null.
};

}  // namespace bromo::cache
