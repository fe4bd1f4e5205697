// How much metadata the program's classes may take.
#pragma once

#include <cstddef>

#include "base/units.h"

namespace bromo {

// -XX:MaxMetaspaceSize is charged with what HotSpot charges it with, so that a limit that was
// chosen there holds the same classes. That leaves out symbols, and all that exists before this
// call, as HotSpot leaves out its archive.
void begin_limiting_metadata();
size_t charged_metadata_bytes();
// The part of the charged metadata that lies in the class space.
size_t charged_class_bytes();

// Blocks of the metadata space for symbols, which are not charged to the limit.
Address allocate_symbol_block(size_t bytes);
void free_symbol_block(Address block, size_t bytes);

// Whether taking `bytes` more would stay within the limit, raised by `grace_bytes`.
bool is_within_metadata_limit(size_t bytes, size_t grace_bytes = 0);

// Whether taking `bytes` more would leave the reserve at the end of each space untouched. The
// reserve is for linking the classes that exist, and for the library's classes that report the
// error.
bool spares_metadata_reserve(size_t bytes);

// Returns a share from 0 to 1. At 1, the limit or a reserve has been reached.
double metadata_fullness();

}  // namespace bromo
