// Cuts the training run's heap down to what the snapshot keeps.
#pragma once

#include <tsl/robin_set.h>

#include <string>
#include <vector>

#include "layout/metadata/class.h"

namespace bromo::cache {

struct Selection {
  std::vector<Ref> objects;
  std::vector<Class*> classes;
  tsl::robin_set<const Class*> initialized;
  std::string errors;  // One a line. If there are any, the other fields are of no use.
};

// Clears, in the heap itself, the static fields and constants that do not stay. The world is
// stopped for good. `roots` are the loaders and modules.
Selection select_for_snapshot(std::span<const Ref> roots);

}  // namespace bromo::cache
