// For each name, the groups of loaders that must agree on it.
#include "linker/constraints.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <vector>

#include "classfile/descriptor.h"
#include "linker/name_table.h"

namespace bromo::linker {
namespace {

struct Group {
  const Class* type;  // Null until one of the loaders has the class.
  std::vector<const Loader*> loaders;
};

using Groups = std::vector<Group>;

struct SymbolHash {
  size_t operator()(const Symbol* symbol) const { return symbol->hash; }
};

// Each key is one use of its symbol.
using Table = tsl::robin_map<const Symbol*, Groups, SymbolHash>;

Table& table() {
  static Table& groups_by_name = *new Table;
  return groups_by_name;
}

Groups::iterator find_group(Groups& groups, const Loader& loader) {
  return std::ranges::find_if(groups, [&](const Group& group) {
    return std::ranges::find(group.loaders, &loader) != group.loaders.end();
  });
}

size_t group_index(Groups& groups, const Loader& loader, const Class* loaded) {
  const auto index = static_cast<size_t>(find_group(groups, loader) - groups.begin());
  if (index == groups.size()) groups.push_back({loaded, {&loader}});
  return index;
}

bool constrain(std::string_view name, const Loader& one, const Loader& other) {
  // Only the boot and platform loaders define these, so there is only one class of each name.
  if (name.starts_with("java/")) return true;

  const MutexLock lock{tables_mutex};
  const Class* in_one = find_named(one.dictionary, name);
  const Class* in_other = find_named(other.dictionary, name);
  if (in_one != nullptr && in_other != nullptr) return in_one == in_other;

  const Symbol& symbol = intern_symbol(name);
  const auto [entry, is_new] = table().try_emplace(&symbol);
  if (!is_new) release_symbol(symbol);
  Groups& groups = entry.value();
  size_t kept_index = group_index(groups, one, in_one);
  size_t merged_index = group_index(groups, other, in_other);
  if (kept_index == merged_index) return true;
  if (kept_index > merged_index) std::swap(kept_index, merged_index);

  Group& kept = groups[kept_index];
  const Group& merged = groups[merged_index];
  if (kept.type != nullptr && merged.type != nullptr && kept.type != merged.type) return false;
  if (kept.type == nullptr) kept.type = merged.type;
  kept.loaders.insert(kept.loaders.end(), merged.loaders.begin(), merged.loaders.end());
  groups.erase(groups.begin() + static_cast<ptrdiff_t>(merged_index));
  return true;
}

}  // namespace

std::string_view constrain_descriptor(std::string_view descriptor, const Loader& one,
                                      const Loader& other) {
  if (&one == &other) return {};
  for (size_t start = descriptor.find('L'); start != std::string_view::npos;) {
    const size_t end = descriptor.find(';', start);
    const std::string_view name = descriptor.substr(start + 1, end - start - 1);
    if (!constrain(name, one, other)) return name;
    start = descriptor.find('L', end);
  }
  return {};
}

const Class& settle_constraint(const Loader& loader, const Class& type) {
  const auto entry = table().find(type.name.get());
  if (entry == table().end()) return type;
  const auto group = find_group(entry.value(), loader);
  if (group == entry.value().end()) return type;
  if (group->type == nullptr) group->type = &type;
  return *group->type;
}

void forget_dead_constraints(bool (*is_dead)(const Loader&)) {
  for (auto entry = table().begin(); entry != table().end();) {
    Groups& groups = entry.value();
    for (Group& group : groups) {
      std::erase_if(group.loaders, [&](const Loader* loader) { return is_dead(*loader); });
      if (group.type != nullptr && is_dead(*group.type->loader)) group.type = nullptr;
    }
    std::erase_if(groups, [](const Group& group) { return group.loaders.size() < 2; });
    if (groups.empty()) {
      const Symbol* name = entry->first;
      entry = table().erase(entry);
      release_symbol(*name);
    } else {
      ++entry;
    }
  }
}

}  // namespace bromo::linker
