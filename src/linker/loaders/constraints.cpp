// For each name, the groups of loaders that must agree on it.
#include "linker/loaders/constraints.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "classfile/descriptor.h"
#include "linker/tables/name_table.h"

namespace bromo::linker {
namespace {

struct Group {
  const Class* type;  // Null until one of the loaders has the class.
  std::vector<const Loader*> loaders;
};

// The groups of one name, by each of their loaders.
using Groups = tsl::robin_pg_map<const Loader*, std::shared_ptr<Group>>;

struct NameHash {
  size_t operator()(std::string_view name) const { return hash_text(name); }
};

using Table = tsl::robin_map<std::string, Groups, NameHash, std::equal_to<>>;

Table& table() {
  static Table& groups_by_name = *new Table;
  return groups_by_name;
}

std::shared_ptr<Group> group_of(Groups& groups, const Loader& loader, const Class* loaded) {
  std::shared_ptr<Group>& group = groups[&loader];
  if (group == nullptr) group = std::make_shared<Group>(Group{loaded, {&loader}});
  return group;
}

// A group that is left with one loader constrains nothing.
void forget_dead_loaders(Groups& groups, bool (*is_dead)(const Loader&)) {
  std::vector<std::shared_ptr<Group>> distinct;
  for (const auto& [loader, group] : groups) {
    if (loader == group->loaders.front()) distinct.push_back(group);
  }
  for (const std::shared_ptr<Group>& group : distinct) {
    std::erase_if(group->loaders, [&](const Loader* loader) {
      return is_dead(*loader) && groups.erase(loader) != 0;
    });
    if (group->type != nullptr && is_dead(*group->type->loader)) group->type = nullptr;
    if (group->loaders.size() == 1) groups.erase(group->loaders.front());
  }
}

bool constrain(std::string_view name, const Loader& one, const Loader& other) {
  // Only the boot and platform loaders define `java.*` classes, so there is only one class of each
  // name.
  if (name.starts_with("java/")) return true;

  const MutexLock lock{tables_mutex};
  const Class* in_one = find_named(one.dictionary, name);
  const Class* in_other = find_named(other.dictionary, name);
  if (in_one != nullptr && in_other != nullptr) return in_one == in_other;

  Groups& groups = table()[std::string{name}];
  std::shared_ptr<Group> kept = group_of(groups, one, in_one);
  std::shared_ptr<Group> merged = group_of(groups, other, in_other);
  if (kept == merged) return true;
  if (kept->type != nullptr && merged->type != nullptr && kept->type != merged->type) return false;

  if (kept->loaders.size() < merged->loaders.size()) std::swap(kept, merged);
  if (kept->type == nullptr) kept->type = merged->type;
  for (const Loader* loader : merged->loaders) {
    kept->loaders.push_back(loader);
    groups[loader] = kept;
  }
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
  const auto entry = table().find(type.name->text(), type.name->hash);
  if (entry == table().end()) return type;
  const auto member = entry->second.find(&loader);
  if (member == entry->second.end()) return type;
  Group& group = *member->second;
  if (group.type == nullptr) group.type = &type;
  return *group.type;
}

void forget_dead_constraints(bool (*is_dead)(const Loader&)) {
  for (auto entry = table().begin(); entry != table().end();) {
    forget_dead_loaders(entry.value(), is_dead);
    entry = entry->second.empty() ? table().erase(entry) : std::next(entry);
  }
}

}  // namespace bromo::linker
