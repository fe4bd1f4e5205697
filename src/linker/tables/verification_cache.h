// Lets the application cache spare the linker the checks that a class file has passed before.
#pragma once

#include "base/function_ref.h"
#include "classfile/verify/verifier.h"
#include "threads/thread.h"

namespace bromo::linker {

using RunVerifier = FunctionRef<Throws<void>(classfile::ClassHierarchy&)>;

// Both hooks are set before any Java code runs, or neither.
struct VerificationCache {
  bool (*is_well_formed)(std::span<const uint8_t> class_file) = nullptr;
  // Has the result and the effects of `run(hierarchy)`.
  Throws<void> (*verify)(Thread& thread, std::span<const uint8_t> class_file,
                         classfile::ClassHierarchy& hierarchy, RunVerifier run) = nullptr;
};

inline VerificationCache verification_cache;

}  // namespace bromo::linker
