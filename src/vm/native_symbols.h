// Names for addresses in shared libraries.
#pragma once

#include <string>

#include "base/units.h"

namespace bromo::vm {

// "bromo::heap::collect+0x4c (libjvm.so+0x1a2b3c)", or nothing if no library holds the address.
std::string describe_native_address(Address address);

}  // namespace bromo::vm
