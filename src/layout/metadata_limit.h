// How much metadata the program's classes may take.
#pragma once

#include <cstddef>

namespace bromo {

// -XX:MaxMetaspaceSize counts from this call on. What the VM needs to start is left out, as HotSpot
// leaves out its archive, so a limit that was chosen for HotSpot is not spent on the boot snapshot.
void begin_limiting_metadata();
size_t metadata_limit();

// True when only the reserve for classes already defined is left. Defining another class should
// then collect, and throw OutOfMemoryError if that does not help.
bool metadata_is_scarce();

}  // namespace bromo
