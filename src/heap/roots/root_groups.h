// A list of groups of root table slots, which threads work off one group at a time.
#pragma once

#include <vector>

#include "heap/roots/root_table.h"

namespace bromo::heap {

class RootGroups {
 public:
  constexpr RootGroups() = default;

  static RootGroups all(RootStrength strength);
  // Takes the groups that may hold movable objects. The tables forget a group until it has been
  // visited.
  static RootGroups take_movable(RootStrength strength);

  // Visits the slots of one group that are not null. Returns false if no group was left.
  bool visit_next(FunctionRef<void(Ref&)> visit);

 private:
  struct Group {
    RootTable* table;
    uint32_t index;
  };

  std::vector<Group> groups_;
  size_t next_ = 0;
};

}  // namespace bromo::heap
