// Reading and writing the local variables of any frame.
//
// An optimized frame can be read as it is. Once it is written to, or shows an object that the
// optimizer had removed, its code is invalidated and a FrameEdit holds the difference.
#pragma once

#include <vector>

#include "layout/frame_walker.h"

namespace bromo::jvmti {

// For each argument slot. The second of a long or double is void.
std::vector<ValueKind> argument_kinds(const Method& method);

// Whether the activation's argument slots still hold what its method could be called with.
bool has_all_arguments(const ActivationWalker& activation);

// Whether the object, or null, may be stored in a variable that `user` declares with that
// descriptor.
bool fits_type(Ref object, const Class& user, std::string_view descriptor);

}  // namespace bromo::jvmti
