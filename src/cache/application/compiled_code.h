// Optimized code from earlier runs of the program.
#pragma once

#include "optimizer/view/archive.h"

namespace bromo::cache {

enum class CachedCode : uint8_t {
  kNone,
  kNotReady,  // This run has not, or not yet, given the answers that the code was compiled from.
  kInstalled,
};

bool has_cached_code(const Method& method, int32_t osr_bci);
bool has_any_cached_code();
// Installs the newest cached version that fits and that this run has not used yet. Has the same
// preconditions and effects as optimizer::compile. Any version will do unless `goal` is kTop.
CachedCode install_cached_code(Thread& thread, Method& method, int32_t osr_bci, Tier goal);

// See optimizer::Archive::keep_code.
void keep_code(Thread& thread, const code::Blueprint& code, optimizer::Transcript& transcript);

}  // namespace bromo::cache
