#include "cache/snapshot/unfit_objects.h"

#include "cache/snapshot/allow_list.h"
#include "linker/classes/members.h"
#include "linker/loaders/modules.h"
#include "linker/loading/loading.h"
#include "linker/tables/library_members.h"
#include "linker/tables/well_known.h"

namespace bromo::cache {
namespace {

linker::BootField conversion_cache{library::method_handle_class, "asTypeCache"};

// Only java.base is there whatever the options.
bool is_unfit_class(Class& type) {
  const Class& element = linker::element_class(type);
  if (&module_of(element) != &linker::java_base() || is_left_for_agents(element)) return true;
  return element.is_hidden && (type.is_array() || !can_stay_initialized(type));
}

bool is_unfit_itself(Ref object) {
  if (is_mirror(object)) return is_unfit_class(class_from_mirror(object));
  const Class* assumed = class_assumed_by(object);
  return is_unfit_class(class_of(object)) || !can_stay_initialized(class_of(object)) ||
         (assumed != nullptr && !can_stay_initialized(*assumed));
}

// Returns the slot, if any, that the object can do without.
Ref* optional_slot(Ref object) {
  if (class_of(object).kind == ClassKind::kReference) return &referent_slot(object);
  if (library::method_handle_class.is_instance(object))
    return &object.field<Ref>(conversion_cache.offset());
  return nullptr;
}

// A named class is kept in any case. A hidden class stands or falls with its statics and class
// data; its constants can be resolved again, and its module is the boot layer's.
void for_each_needed_slot(Ref object, FunctionRef<void(Ref&)> visit) {
  if (!is_mirror(object)) {
    if (class_of(object).is_hidden) visit(class_of(object).mirror);
    return for_each_slot(object, visit);
  }
  const Class& type = class_from_mirror(object);
  if (!type.is_hidden) return;
  for_each_slot(object, [&](Ref& slot) {
    if (&slot != &object.field<Ref>(kMirrorConstantsOffset) &&
        slot != linker::module_object(module_of(type))) {
      visit(slot);
    }
  });
}

}  // namespace

UnfitObjects::UnfitObjects(std::span<const Ref> roots) {
  // Has an entry for each object that has been reached.
  tsl::robin_map<uint32_t, std::vector<Ref>> holders;
  std::vector<Ref> objects;
  std::vector<Ref> unfit;
  const auto reach = [&](Ref object) -> std::vector<Ref>& {
    if (!holders.contains(object.bits())) objects.push_back(object);
    return holders[object.bits()];
  };
  for (const Ref root : roots) reach(root);
  for (size_t next = 0; next < objects.size(); ++next) {
    const Ref object = objects[next];
    if (is_unfit_itself(object)) {
      causes_[object.bits()] = {};
      unfit.push_back(object);
      continue;
    }
    for_each_needed_slot(object, [&](Ref& slot) {
      std::vector<Ref>& list = reach(slot);
      if (&slot != optional_slot(object)) list.push_back(object);
    });
  }

  for (size_t next = 0; next < unfit.size(); ++next) {
    const Ref cause = unfit[next];
    for (const Ref holder : holders[cause.bits()]) {
      if (causes_.try_emplace(holder.bits(), cause).second) unfit.push_back(holder);
    }
  }
  for (const Ref object : objects) {
    if (class_of(object).kind == ClassKind::kReference) discovered_slot(object) = {};
    if (Ref* slot = optional_slot(object); slot != nullptr && contains(*slot)) *slot = {};
  }
}

std::string UnfitObjects::explain(Ref object) const {
  std::string way;
  for (Ref last; !object.is_null(); object = causes_.at(last.bits())) {
    last = object;
    way += " -> " + class_of(object).external_name();
    const Class* subject =
        is_mirror(object) ? &class_from_mirror(object) : class_assumed_by(object);
    if (subject != nullptr) way += " of " + subject->external_name();
  }
  return way;
}

}  // namespace bromo::cache
