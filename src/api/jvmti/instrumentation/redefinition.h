#pragma once

#include <span>

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::jvmti {

// RetransformClasses for the VM itself, in any phase. The caller holds the classes. Returns a
// jvmtiError.
int retransform_classes(Thread& thread, std::span<Class* const> classes);

}  // namespace bromo::jvmti
