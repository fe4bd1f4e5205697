// Makes room in a code space that is filling up, by freeing the code of methods that nobody calls.
//
// Compiled code does not count its calls. So for a moment every method is put to sleep: it keeps
// its code, but its next call goes to the tiering policy, which wakes it. What is still asleep is
// cold.
#pragma once

#include "layout/metadata/method.h"

namespace bromo::vm {

// Whether a compiler may add code. When the space is nearly full, this call starts an eviction.
bool has_room_for_code();

// Sends the method's calls back to its code. Returns false if the method was not asleep.
bool wake_if_asleep(Method& method);

}  // namespace bromo::vm
