#pragma once

#include "base/options/options.h"

namespace bromo {

// With -XX:hashCode=2 every identity hash is 1, whatever the object has stored.
inline bool hashes_are_constant() { return options().hash_code_mode == 2; }

}  // namespace bromo
