// Reading and writing the local variables of any frame.
#pragma once

#include <vector>

#include "layout/frames/frame_walker.h"

namespace bromo::jvmti {

// Returns the kind of each argument slot. The second slot of a long or double is void.
std::vector<ValueKind> argument_kinds(const Method& method);

// Whether the activation's argument slots still hold what its method could be called with.
bool has_all_arguments(const ActivationWalker& activation);

// Whether the object, or null, may be stored in a variable that `user` declares with that
// descriptor.
bool fits_type(Ref object, const Class& user, std::string_view descriptor);

}  // namespace bromo::jvmti
