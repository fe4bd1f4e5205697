// The reserved zone: spare stack that lets a method marked @ReservedStackAccess finish, so that an
// overflow cannot leave a lock half taken. The error is thrown when that method's frame returns.
#pragma once

#include "threads/thread.h"

namespace bromo::runtime {

// Closes the reserved zone if it was opened for a frame newer than `fp`, and returns whether it
// did.
bool close_reserved_zone_below(Thread& thread, Address fp);

}  // namespace bromo::runtime
