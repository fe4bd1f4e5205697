// Which method a virtual or interface call selects (JVMS 5.4.5 and 5.4.6), worked out in advance.
#pragma once

#include <vector>

#include "classfile/class_file.h"
#include "linker/tables/linkage.h"

namespace bromo::linker {

// A class is followed by part of its vtable, so the table is planned before the class exists.
struct VtablePlan {
  struct Slot {
    uint32_t index;
    uint32_t method;  // Its position in the class file.
  };

  uint32_t length = 0;
  std::vector<uint32_t> method_keys;
  std::vector<uint16_t> dispatch_indices;  // For an interface, in its itable.
  std::vector<Slot> slots;                 // Those that differ from the superclass's.
  uint16_t itable_length = 0;
  bool redeclares_package_private = false;  // See ClassLinkage.
};

// Overriding a final method is an IncompatibleClassChangeError.
Throws<void> plan_vtable(Thread& thread, const classfile::ClassFile& file, const Class* super,
                         const Package& package, VtablePlan& plan);

// False if the metadata space is full.
[[nodiscard]] bool fill_vtable(Class& type, const VtablePlan& plan);

// The supertypes are linked. It also imposes the loader constraints of overriding (JVMS 5.4.2).
// Threads may race: they arrive at the same tables.
Throws<void> fill_itables(Thread& thread, Class& type);

// "Conflicting default methods: p/I.m p/J.m".
std::string describe_conflict(const std::vector<Method*>& defaults);

// Updates the watched words of the supertypes and of the methods that `type` overrides. It comes
// before the first instance.
void announce_subtype(Thread& thread, Class& type);

// What its vtable and itables select, the stand-ins for failed selections included.
void for_each_table_method(const Class& type, FunctionRef<void(Method&)> visit);

// Stands in an itable for a selection that fails otherwise than by being abstract.
struct FailedSelection {
  Method method;
  Link<const Method> inaccessible;  // Null for a conflict of default methods.
};

// Null for a method that its holder declares.
const FailedSelection* as_failed_selection(const Method& method);

}  // namespace bromo::linker
