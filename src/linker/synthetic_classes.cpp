// Array classes, primitive types, and the keepers of redefined classes' versions.
#include "linker/synthetic_classes.h"

#include <algorithm>

#include "linker/class_digests.h"
#include "linker/class_factory.h"
#include "linker/loader_records.h"
#include "linker/loading.h"
#include "linker/mirrors.h"
#include "linker/supertypes.h"
#include "linker/well_known.h"

namespace bromo::linker {
namespace {

constexpr uint16_t kSyntheticAccess = AccessFlags::kAbstract | AccessFlags::kFinal;

// `sibling` gives the class its loader, package and lifetime.
void adopt_home(Class& type, const Class& sibling, std::string_view name) {
  type.name = &intern_symbol(name);
  type.loader = sibling.loader;
  type.package = sibling.package;
  type.arena = sibling.arena;
  type.state = ClassState::kInitialized;
  type.nest_host = &type;
}

Throws<Class*> finish(Thread& thread, Class& type) {
  compute_synthetic_supertypes(type);
  type.digest = compute_synthetic_digest(type);
  if (!create_mirror(thread, type)) {
    free_class(type);
    return thread.thrown();
  }
  enlist_class(type);
  return &type;
}

void build_array_class(Class& type, Class& component) {
  adopt_home(type, component, "[" + descriptor_of(component));
  type.kind = component.is_primitive() ? ClassKind::kPrimitiveArray : ClassKind::kReferenceArray;
  type.element_kind = kind_of(component);
  type.component = &component;
  type.access = (component.access & AccessFlags::kPublic) | kSyntheticAccess;
  type.super = well_known.object;
  type.interfaces = type.arena->make_array<Link<Class>>(2);
  type.interfaces[0] = well_known.cloneable;
  type.interfaces[1] = well_known.serializable;
  std::copy_n(well_known.object->vtable(), type.vtable_length, type.vtable());

  // Nothing announces array classes, so their watched words tell the worst from the start.
  const bool is_leaf = element_class(component).is_final();
  type.has_subtype = is_leaf ? 0 : 1;
  type.concrete_subtype = is_leaf ? Link<Class>{&type}.bits() : Class::kMany;
}

}  // namespace

Throws<Class*> create_primitive_class(Thread& thread, ValueKind kind) {
  const auto allocated = allocate_class(thread, 0);
  if (!allocated) return allocated;
  Class& type = **allocated;
  adopt_home(type, *well_known.object, keyword(kind));
  type.kind = ClassKind::kPrimitive;
  type.element_kind = kind;
  type.access = AccessFlags::kPublic | kSyntheticAccess;
  return finish(thread, type);
}

Throws<Class*> create_keeper(Thread& thread, const Class& holder) {
  const auto allocated = allocate_class(thread, 0);
  if (!allocated) return allocated;
  Class& type = **allocated;
  adopt_home(type, holder, format("{}+{:#x}", holder.name->text(), raw(type.id())));
  type.arena = &MetadataArena::create();
  type.is_hidden = true;
  type.kind = ClassKind::kPrimitive;
  type.element_kind = ValueKind::kVoid;
  type.access = kSyntheticAccess;
  return finish(thread, type);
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

  const auto type = allocate_class(thread, well_known.object->vtable_length);
  if (!type) return type;
  build_array_class(**type, component);
  if (!finish(thread, **type)) return thread.thrown();
  // The loser of a race is a class that nothing refers to.
  Class* winner = compare_and_exchange(component.array_class, Link<Class>{}, Link<Class>{*type});
  return winner != nullptr ? winner : *type;
}

uint32_t array_dimensions(const Class& type) {
  return static_cast<uint32_t>(type.is_array() ? type.name->text().find_first_not_of('[') : 0);
}

Class& element_class(Class& type) {
  Class* element = &type;
  while (element->is_array()) element = element->component;
  return *element;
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
