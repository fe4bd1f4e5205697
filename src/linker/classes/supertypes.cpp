// Filling in a class's display and its table of secondary supertypes.
#include "linker/classes/supertypes.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "base/snapshot_section.h"
#include "linker/tables/linkage.h"
#include "linker/tables/well_known.h"

namespace bromo::linker {
namespace {

using Classes = std::vector<Class*>;

BROMO_IN_SNAPSHOT uint32_t secondary_count = 0;

// Types that are loaded together tend to be implemented together, and an odd stride keeps any run
// of them apart in a table of any size.
uint32_t next_secondary_hash() {
  return fetch_add(secondary_count, 1) * 0x9E3779B1U *
         static_cast<uint32_t>(sizeof(SecondarySuper));
}

// `depth` is how far the type lies below Object, or kDisplaySize or more if it is secondary.
bool finish(Class& type, uint32_t depth, Classes& secondaries) {
  type.depth = static_cast<uint8_t>(std::min(depth, kDisplaySize));
  if (type.is_primary()) {
    type.display[depth] = &type;
  } else {
    type.secondary_hash = next_secondary_hash();
    secondaries.push_back(&type);
  }

  const size_t capacity = std::bit_ceil(secondaries.size() * 2);
  Classes slots(capacity + secondaries.size());
  size_t length = capacity;
  for (Class* secondary : secondaries) {
    size_t index = secondary->secondary_hash / sizeof(SecondarySuper) & (capacity - 1);
    while (slots[index] != nullptr) ++index;
    slots[index] = secondary;
    length = std::max(length, index + 2);
  }
  LinkSpan<SecondarySuper> table;
  if (!type.arena->make_array(table, length)) return false;
  for (size_t index = 0; index + 1 < length; ++index) table[index].type = slots[index];
  type.secondary_supers = table.data();
  type.secondary_mask = static_cast<uint32_t>((capacity - 1) * sizeof(SecondarySuper));
  return true;
}

bool list_interfaces(Class& type, Classes& all) {
  LinkSpan<Link<Class>>& list = type.linkage->all_interfaces;
  if (type.super != nullptr) list = type.super->linkage->all_interfaces;
  all.assign(list.begin(), list.end());
  for (size_t i = 0; i < type.interfaces.size(); ++i) {
    const auto add_once = [&](Class* interface) {
      const auto brings_it = [&](const Class* super) { return super->is_subtype_of(*interface); };
      if (!brings_it(type.super) &&
          std::ranges::none_of(type.interfaces.span().first(i), brings_it))
        all.push_back(interface);
    };
    for (Class* inherited : type.interfaces[i]->linkage->all_interfaces) add_once(inherited);
    add_once(type.interfaces[i]);
  }
  return all.size() == list.size() || type.arena->copy_array(list, all);
}

}  // namespace

std::span<SecondarySuper> secondary_entries(const Class& type) {
  SecondarySuper* first = type.secondary_supers;
  SecondarySuper* last = first + type.secondary_mask / sizeof(SecondarySuper);
  while (last->type != nullptr) ++last;
  return {first, last};
}

bool compute_supertypes(Class& type) {
  Classes secondaries;
  if (!list_interfaces(type, secondaries)) return false;
  if (type.super == nullptr) return finish(type, 0, secondaries);

  std::ranges::copy(type.super->display, type.display);
  for (Class* deep = type.super; !deep->is_primary(); deep = deep->super) {
    secondaries.push_back(deep);
  }
  return finish(type, type.is_interface() ? kDisplaySize : type.super->depth + 1U, secondaries);
}

bool compute_synthetic_supertypes(Class& type) {
  Classes secondaries;
  if (type.is_primitive()) return finish(type, 0, secondaries);

  type.display[0] = well_known.object;
  secondaries = {well_known.cloneable, well_known.serializable};
  for_each_supertype(*type.component, [&](const Class& super) {
    Class* array = super.array_class;
    if (array->is_primary()) {
      type.display[array->depth] = array;
    } else {
      secondaries.push_back(array);
    }
  });
  return finish(type, type.component->depth + 1U, secondaries);
}

}  // namespace bromo::linker
