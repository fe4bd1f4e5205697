#pragma once

#include <cstdint>

namespace bromo {

// Differs between any two builds of this library: the start of the linker's digest of it.
uint64_t build_id();

}  // namespace bromo
