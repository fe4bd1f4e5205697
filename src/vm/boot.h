// Bringing up each layer, and then the class library.
#pragma once

#include "base/status.h"

namespace bromo::vm {

// Starts the VM, whose options are set. Leaves the caller attached as the thread "main", in the
// native state. After an error, no VM can start in this process.
Status boot();

}  // namespace bromo::vm
