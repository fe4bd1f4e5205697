#pragma once

#include <cstdint>

namespace bromo::cache {

// A digest of this build of the VM, the class library and the scale of references. Nothing is
// reused between runs whose ids differ.
uint64_t platform_id();

}  // namespace bromo::cache
