// Loader constraints (JVMS 5.3.4): promises that several loaders mean one class by a name.
#pragma once

#include <string_view>

#include "layout/metadata/loader.h"

namespace bromo::linker {

// Binds the two loaders for each class in a field or method descriptor. Returns the name of a class
// on which they already disagree, or nothing. Loads nothing and reaches no safepoint.
std::string_view constrain_descriptor(std::string_view descriptor, const Loader& one,
                                      const Loader& other);

// `loader` is about to record `type`, and the caller holds `tables_mutex`. Returns the class that
// the loader is bound to: `type` itself, unless that breaks a constraint.
const Class& settle_constraint(const Loader& loader, const Class& type);

// Drops the dead loaders from all constraints. The caller holds `tables_mutex`.
void forget_dead_constraints(bool (*is_dead)(const Loader&));

}  // namespace bromo::linker
