// Optimized code from earlier runs of the program.
#pragma once

#include "optimizer/view/archive.h"

namespace bromo::cache {

enum class CachedCode : uint8_t {
  kNone,
  kNotReady,  // This run has not, or not yet, given the answers that it was compiled from.
  kInstalled,
};

bool has_cached_code(const Method& method, int32_t osr_bci);
// Installs the newest version that fits and that this run has not had yet. It has the demands and
// the effects of optimizer::compile.
CachedCode install_cached_code(Thread& thread, Method& method, int32_t osr_bci);

// See optimizer::Archive::keep_code.
void keep_code(Thread& thread, const code::Blueprint& code, optimizer::Transcript& transcript);

}  // namespace bromo::cache
