// Bringing up each layer, and then the class library.
#pragma once

#include <string>

namespace bromo::vm {

// The options are set. It leaves the caller attached as the thread "main", in the native state.
// Returns the complaint, or nothing; after one, no VM can start in this process.
std::string boot();

}  // namespace bromo::vm
