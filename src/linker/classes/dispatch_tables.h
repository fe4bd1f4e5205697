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
    uint32_t method;  // The method's position in the class file.
  };

  uint32_t length = 0;
  std::vector<uint32_t> method_keys;
  std::vector<uint16_t> dispatch_indices;  // For an interface: the indices in its itable.
  std::vector<Slot> slots;                 // The slots that differ from the superclass's.
  uint16_t itable_length = 0;
  bool redeclares_package_private = false;  // See ClassLinkage.
};

// Overriding a final method is an IncompatibleClassChangeError.
Throws<void> plan_vtable(Thread& thread, const classfile::ClassFile& file, const Class* super,
                         const Package& package, VtablePlan& plan);

// Returns false if the metadata space is full.
[[nodiscard]] bool fill_vtable(Class& type, const VtablePlan& plan);

// Fills the itables of a class whose supertypes are linked, and imposes the loader constraints of
// overriding (JVMS 5.4.2). Threads may race: they arrive at the same tables.
Throws<void> fill_itables(Thread& thread, Class& type);

// Returns text such as "Conflicting default methods: p/I.m p/J.m".
std::string describe_conflict(const std::vector<Method*>& defaults);

// Updates the watched words of the supertypes and of the methods that `type` overrides, for class
// hierarchy analysis. Called before the first instance is made.
void announce_subtype(Thread& thread, Class& type);

// Visits each method that the class's vtable and itables select, the stand-ins for failed
// selections included.
void for_each_table_method(const Class& type, FunctionRef<void(Method&)> visit);

// Stands in an itable for a selection that fails for a reason other than an abstract method.
struct FailedSelection {
  Method method;
  Link<const Method> inaccessible;  // Null for a conflict of default methods.
};

// Returns null for a method that its holder declares.
const FailedSelection* as_failed_selection(const Method& method);

}  // namespace bromo::linker
