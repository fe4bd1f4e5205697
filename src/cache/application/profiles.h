// What methods did in earlier runs. It only steers guesses, so a stale profile costs only speed.
#pragma once

#include "threads/thread.h"

namespace bromo::cache {

// See optimizer::Archive.
void recall_profile(Method& method);
// Adds a record for each method whose profile knows more than the old one.
void keep_profiles(Thread& thread);

}  // namespace bromo::cache
