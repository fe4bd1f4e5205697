#pragma once

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::runtime {

// Allocates nested arrays, as multianewarray does. `lengths` is outermost first, and not empty.
Throws<Handle> new_multi_array(Thread& thread, const Class& array_class,
                               std::span<const int32_t> lengths);

}  // namespace bromo::runtime
