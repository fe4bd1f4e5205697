// Class files that have passed the format checks and the verifier: see linker::VerificationCache.
#pragma once

#include "linker/tables/verification_cache.h"

namespace bromo::cache {

bool is_well_formed(std::span<const uint8_t> class_file);
Throws<void> verify_or_replay(Thread& thread, std::span<const uint8_t> class_file,
                              classfile::ClassHierarchy& hierarchy, linker::RunVerifier run);

}  // namespace bromo::cache
