// Keeping an object at its address, for JNI critical sections. Collections go on meanwhile.
#pragma once

#include "layout/objects/object.h"

namespace bromo::heap {

// Pins nest. The caller keeps the object alive. The thread is running, and reaches no safepoint.
void pin(Ref object);
void unpin(Ref object);

}  // namespace bromo::heap
