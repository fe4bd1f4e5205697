#include "linker/loaders/member_ids.h"

#include <tsl/robin_map.h>

#include "base/snapshot_section.h"
#include "heap/access.h"
#include "linker/loaders/loaders.h"
#include "linker/tables/linkage.h"

namespace bromo::linker {
namespace {

BROMO_IN_SNAPSHOT uint32_t last_serial = 0;
// Null until the first search, which most programs never make.
tsl::robin_map<uint32_t, Class*>* by_serial = nullptr;

tsl::robin_map<uint32_t, Class*>& index_all_serials() {
  if (by_serial != nullptr) return *by_serial;
  by_serial = new tsl::robin_map<uint32_t, Class*>;
  for (const Loader* loader = &boot_loader(); loader != nullptr; loader = loader->next) {
    for (Class* type = loader->first_class; type != nullptr; type = type->next_in_loader) {
      if (type->serial != 0) by_serial->emplace(type->serial, type);
    }
  }
  return *by_serial;
}

template <typename Member>
MemberId make_id(const Class& owner, const Member& member, uint32_t flags = 0) {
  return MemberId{uint64_t{owner.serial} << kMemberSerialShift |
                  Link<const Member>{&member}.bits() | flags};
}

// A live object keeps its class and all of that class's supertypes alive.
bool has_supertype_with(Ref target, uint32_t serial) {
  const Class& own = class_of(target);
  const Class& type = own.kind == ClassKind::kMirror ? class_from_mirror(target) : own;
  for (const Class* each = &type; each != nullptr; each = each->super) {
    if (each->serial == serial) return true;
  }
  return type.linkage != nullptr &&
         std::ranges::any_of(type.linkage->all_interfaces,
                             [&](const Class* each) { return each->serial == serial; });
}

}  // namespace

MemberId id_of(Method& method) { return make_id(*method.holder, method.original()); }
MemberId id_of(const Field& field) { return make_id(*field.holder, field); }
MemberId id_of_obsolete(const Method& method) {
  return make_id(method.keeper(), method, kObsoleteMethodBit);
}

bool hold_class(Thread& thread, uint32_t serial, Handle target) {
  if (!target.is_null() && has_supertype_with(target.peek(), serial)) return true;
  const MutexLock lock{tables_mutex};
  const auto found = index_all_serials().find(serial);
  return found != by_serial->end() &&
         !thread.handle(heap::mirror_if_alive(*found->second)).is_null();
}

void assign_serial(Class& type) {
  if (!can_be_unloaded(type)) return;
  do {
    // Once the serials have wrapped, some may still be in use.
    if (++last_serial == 0) index_all_serials();
  } while (last_serial == 0 || (by_serial != nullptr && by_serial->contains(last_serial)));
  type.serial = last_serial;
  if (by_serial != nullptr) by_serial->emplace(type.serial, &type);
}

void withdraw_serial(const Class& type) {
  if (by_serial != nullptr) by_serial->erase(type.serial);
}

}  // namespace bromo::linker
