// Class files that have passed the format checks and the verifier: see linker::VerificationCache.
#pragma once

#include "linker/tables/verification_cache.h"

namespace bromo::cache {

bool is_well_formed(uint64_t file_digest);
Throws<void> verify_or_replay(Thread& thread, uint64_t file_digest,
                              classfile::ClassHierarchy& hierarchy, linker::RunVerifier run);

}  // namespace bromo::cache
