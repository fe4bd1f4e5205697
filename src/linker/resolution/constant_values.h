// The ConstantValue attributes of static fields.
#pragma once

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::linker {

// Assigns their constants to the static fields that have all the bits of `required_access`.
Throws<void> assign_constant_values(Thread& thread, Class& type, uint16_t required_access = 0);

}  // namespace bromo::linker
