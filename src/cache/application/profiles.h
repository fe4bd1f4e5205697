// The profiles of earlier runs. A profile only steers speculation, so a stale one costs only speed.
#pragma once

#include "threads/thread.h"

namespace bromo::cache {

// See optimizer::Archive.
void recall_profile(Method& method);
// Adds a record for each method whose profile knows more than the old one.
void keep_profiles(Thread& thread);

}  // namespace bromo::cache
