#include "cache/snapshot/object_graph.h"

#include <tsl/robin_set.h>

#include "layout/objects/pinned_fields.h"
#include "linker/resolution/member_names.h"
#include "linker/tables/library_members.h"

namespace bromo::cache {

std::vector<Ref> reachable_from(std::span<const Ref> roots, FunctionRef<bool(Ref)> enters) {
  std::vector<Ref> found;
  tsl::robin_set<uint32_t> seen;
  const auto reach = [&](Ref object) {
    if (!object.is_null() && seen.insert(object.bits()).second) found.push_back(object);
  };
  for (const Ref root : roots) reach(root);
  for (size_t next = 0; next < found.size(); ++next) {
    if (enters(found[next])) for_each_slot(found[next], reach);
  }
  return found;
}

// A method handle has no initialisation barrier once its member's class has been initialised.
Class* class_assumed_by(Ref object) {
  if (!library::member_name_class.is_instance(object) ||
      object.field<uint32_t>(kMemberNameTargetOffset) == 0) {
    return nullptr;
  }
  if (const Field* field = linker::member_name_field(object)) {
    return field->is_static() ? field->holder.get() : nullptr;
  }
  const Method& method = *linker::member_name_method(object);
  return method.is_static() || method.is_constructor() ? method.holder.get() : nullptr;
}

}  // namespace bromo::cache
