// The JDK that this VM is part of.
#pragma once

#include <string>

namespace bromo::vm {

std::string find_java_home();

// Returns the version as in `java.runtime.version`. The runtime image must be open.
std::string class_library_version();

}  // namespace bromo::vm
