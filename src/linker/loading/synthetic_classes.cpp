// Array classes, primitive types, and the keepers of redefined classes' versions.
#include "linker/loading/synthetic_classes.h"

#include <array>

#include "linker/classes/class_digests.h"
#include "linker/classes/class_factory.h"
#include "linker/classes/mirrors.h"
#include "linker/classes/supertypes.h"
#include "linker/loaders/loader_records.h"
#include "linker/loading/loading.h"
#include "linker/tables/well_known.h"

namespace bromo::linker {
namespace {

constexpr uint16_t kSyntheticAccess = AccessFlags::kAbstract | AccessFlags::kFinal;

// `sibling` gives the class its loader, package and lifetime.
bool adopt_home(Class& type, const Class& sibling, std::string_view name) {
  type.name = intern_symbol(name);
  type.loader = sibling.loader;
  type.package = sibling.package;
  type.arena = sibling.arena;
  type.state = ClassState::kInitialized;
  type.nest_host = &type;
  return type.name != nullptr;
}

Throws<Class*> create_synthetic(Thread& thread, const Class& sibling, uint32_t vtable_length,
                                FunctionRef<bool(Class&)> build) {
  const auto created = create_class(thread, *sibling.loader, vtable_length, 0, [&](Class& type) {
    return build(type) && compute_synthetic_supertypes(type);
  });
  if (!created) return created;
  Class& type = **created;
  type.digest = compute_synthetic_digest(type);
  if (!create_mirror(thread, type)) {
    free_class(type);
    return thread.thrown();
  }
  enlist_class(type);
  return &type;
}

bool build_array_class(Class& type, Class& component) {
  const std::array<Class*, 2> interfaces{well_known.cloneable, well_known.serializable};
  if (!adopt_home(type, component, "[" + descriptor_of(component)) ||
      !type.arena->copy_array(type.interfaces, interfaces)) {
    return false;
  }
  type.kind = component.is_primitive() ? ClassKind::kPrimitiveArray : ClassKind::kReferenceArray;
  type.element_kind = kind_of(component);
  type.component = &component;
  type.access = (component.access & AccessFlags::kPublic) | kSyntheticAccess;
  type.super = well_known.object;

  // Nothing announces array classes, so their watched words assume the worst from the start.
  const bool is_leaf = element_class(component).is_final();
  type.has_subtype = is_leaf ? 0 : 1;
  type.concrete_subtype = is_leaf ? Link<Class>{&type}.bits() : Class::kMany;
  return fill_vtable(type, {});
}

}  // namespace

Throws<Class*> create_primitive_class(Thread& thread, ValueKind kind) {
  return create_synthetic(thread, *well_known.object, 0, [&](Class& type) {
    type.kind = ClassKind::kPrimitive;
    type.element_kind = kind;
    type.access = AccessFlags::kPublic | kSyntheticAccess;
    return adopt_home(type, *well_known.object, keyword(kind));
  });
}

Throws<Class*> create_keeper(Thread& thread, const Class& holder) {
  return create_synthetic(thread, holder, 0, [&](Class& type) {
    if (!adopt_home(type, holder, format("{}+{:#x}", holder.name->text(), raw(type.id()))))
      return false;
    type.arena = MetadataArena::create();
    type.is_hidden = true;
    type.kind = ClassKind::kPrimitive;
    type.element_kind = ValueKind::kVoid;
    type.access = kSyntheticAccess;
    return type.arena != nullptr;
  });
}

Throws<Class*> array_class_of(Thread& thread, Class& component) {
  if (Class* known = load_acquire(component.array_class)) return known;
  const HandleScope scope{thread};
  mirror_of(thread, component);
  bool has_supertypes = static_cast<bool>(check_recursion_depth(thread));
  for_each_supertype(component, [&](Class& super) {
    has_supertypes = has_supertypes && array_class_of(thread, super);
  });
  if (!has_supertypes) return thread.thrown();

  const auto type =
      create_synthetic(thread, component, well_known.object->vtable_length,
                       [&](Class& array) { return build_array_class(array, component); });
  if (!type) return type;
  // The loser of a race is a class that nothing refers to.
  Class* winner = compare_and_exchange(component.array_class, Link<Class>{}, Link<Class>{*type});
  return winner != nullptr ? winner : *type;
}

uint32_t array_dimensions(const Class& type) {
  return static_cast<uint32_t>(type.is_array() ? type.name->text().find_first_not_of('[') : 0);
}

std::string descriptor_of(const Class& type) {
  if (type.is_primitive()) return {descriptor_letter(type.element_kind)};
  return type.is_array() ? std::string{type.name->text()} : format("L{};", type.name->text());
}

Class* find_primitive_class(std::string_view keyword) {
  for (Class* type : well_known.primitives) {
    if (type != nullptr && type->name->text() == keyword) return type;
  }
  return nullptr;
}

}  // namespace bromo::linker
