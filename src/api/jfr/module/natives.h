#pragma once

#include "layout/metadata/method.h"

namespace bromo::jfr {

// The function for a native method of jdk.jfr.internal.JVM, or 0.
Address find_native(const Method& method);

}  // namespace bromo::jfr
