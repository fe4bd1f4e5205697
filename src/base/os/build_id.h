#pragma once

#include <cstdint>

namespace bromo {

// Returns the first bytes of this library's ELF build id, which differs between any two builds.
uint64_t build_id();

}  // namespace bromo
