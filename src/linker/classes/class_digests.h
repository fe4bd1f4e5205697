// Recognising a class of another run by its contents: see Class::digest.
#pragma once

#include "layout/metadata/class.h"

namespace bromo::linker {

struct ClassParts;

// Computes the digest of a class that is otherwise complete.
uint64_t compute_digest(const Class& type, const ClassParts& parts);
// Computes the digest of an array class or a primitive type.
uint64_t compute_synthetic_digest(const Class& type);

}  // namespace bromo::linker
