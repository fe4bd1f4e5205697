// The displays and hash tables that make subtype checks take constant time
// (layout/metadata/class.h).
#pragma once

#include <span>

#include "layout/metadata/class.h"

namespace bromo::linker {

// The two `compute_` functions return false if the metadata space is full.

// For a class or interface whose `super` and `interfaces` are set. Also lists all its interfaces.
[[nodiscard]] bool compute_supertypes(Class& type);

// For a primitive type, or an array class whose component's other supertypes all have their array
// classes already.
[[nodiscard]] bool compute_synthetic_supertypes(Class& type);

// Returns the whole table of secondary supertypes, free entries included.
std::span<SecondarySuper> secondary_entries(const Class& type);

// Visits each proper supertype once.
template <typename Visit>
void for_each_supertype(const Class& type, Visit visit) {
  for (Class* primary : type.display) {
    if (primary != nullptr && primary != &type) visit(*primary);
  }
  for (const SecondarySuper& entry : secondary_entries(type)) {
    if (entry.type != nullptr && entry.type != &type) visit(*entry.type);
  }
}

}  // namespace bromo::linker
