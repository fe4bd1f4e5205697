// The JDK that this VM is part of.
#pragma once

#include <string>

namespace bromo::vm {

std::string find_java_home();

// As in `java.runtime.version`. The runtime image is open.
std::string class_library_version();

}  // namespace bromo::vm
