// Object.hashCode.
#pragma once

#include "layout/objects/object.h"

namespace bromo::heap {

// Returns a positive hash, which is the same for all of the object's life. The object is not null,
// and the thread is running. The function reaches no safepoint, so generated code may call it as a
// leaf.
int32_t identity_hash(Ref object);

}  // namespace bromo::heap
