// The record of which methods a run called often. The next run gives them code at their second
// call.
#pragma once

#include "threads/thread.h"

namespace bromo::cache {

// Call this before any Java code runs.
void read_hot_methods();
// Shortens the countdowns of the class's recorded methods. Reaches no safepoint.
void hurry_hot_methods(const Class& type);

void keep_hot_methods(Thread& thread);

}  // namespace bromo::cache
