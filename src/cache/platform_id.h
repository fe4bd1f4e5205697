#pragma once

#include <cstdint>

namespace bromo::cache {

// A digest of this build of the VM and of the class library. Nothing is reused between runs whose
// ids differ.
uint64_t platform_id();

}  // namespace bromo::cache
