// Names for addresses in shared libraries.
#pragma once

#include <string>

#include "base/units.h"

namespace bromo {

// Returns the symbol demangled, and without the parameters, which only make a stack hard to read.
std::string readable_symbol(const char* symbol);

// Returns text such as "bromo::heap::collect+0x4c (libjvm.so+0x1a2b3c)", or "" if no library holds
// the address.
std::string describe_native_address(Address address);
// Returns a name such as "bromo::heap::collect"; where there is no symbol, the library's name.
std::string native_function_name(Address address);

}  // namespace bromo
