#include "heap/roots/root_groups.h"

namespace bromo::heap {

RootGroups RootGroups::all(RootStrength strength) {
  RootGroups list;
  for (RootTable* table = RootTable::first(); table != nullptr; table = table->next()) {
    if (table->strength() != strength) continue;
    const uint32_t count = table->group_count();
    for (uint32_t index = 0; index < count; ++index) list.groups_.push_back({table, index});
  }
  return list;
}

RootGroups RootGroups::take_movable(RootStrength strength) {
  RootGroups list;
  for (RootTable* table = RootTable::first(); table != nullptr; table = table->next()) {
    if (table->strength() != strength) continue;
    table->take_movable_groups([&](uint32_t index) { list.groups_.push_back({table, index}); });
  }
  return list;
}

bool RootGroups::visit_next(FunctionRef<void(Ref&)> visit) {
  const size_t index = fetch_add(next_, 1);
  if (index >= groups_.size()) return false;
  groups_[index].table->visit_group(groups_[index].index, visit);
  return true;
}

}  // namespace bromo::heap
