// Lets the application cache spare the linker the checks that a class file has passed before.
#pragma once

#include "base/function_ref.h"
#include "classfile/verify/verifier.h"
#include "threads/thread.h"

namespace bromo::linker {

using RunVerifier = FunctionRef<Throws<void>(classfile::ClassHierarchy&)>;

// Both hooks are set before any Java code runs, or neither.
struct VerificationCache {
  bool (*is_well_formed)(uint64_t file_digest) = nullptr;
  // Has the result and the effects of `run(hierarchy)`.
  Throws<void> (*verify)(Thread& thread, uint64_t file_digest, classfile::ClassHierarchy& hierarchy,
                         RunVerifier run) = nullptr;
};

inline VerificationCache verification_cache;

}  // namespace bromo::linker
