// Links one call in the class library to a native function in place of the method that it names.
// No class file changes, and every other caller still reaches that method.
#pragma once

#include <string_view>

#include "layout/metadata/method.h"

namespace bromo::cache {

// Redirects the call of `callee` in a method of `user` that is named `caller` and has not run yet.
// Returns the method that the call named; or null if an update of the library has changed the call,
// or memory is short.
Method* link_stand_in(const Class& user, std::string_view caller, std::string_view callee,
                      Address function);

}  // namespace bromo::cache
