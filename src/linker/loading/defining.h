// Making a class from its bytes (JVMS 5.3.5).
#pragma once

#include <span>
#include <string_view>

#include "classfile/class_file.h"
#include "linker/loaders/loaders.h"
#include "linker/tables/class_definition.h"

namespace bromo::linker {

// Leaves a local handle to the mirror, which is all that keeps a weak hidden class alive.
Throws<Class*> define_class(Thread& thread, Loader& loader, const ClassDefinition& definition);
// Like the function above, for a ClassLoader object, or null for the boot loader.
Throws<Class*> define_class(Thread& thread, Handle class_loader, const ClassDefinition& definition);

// --- For the rest of the linker

// Returns null if the boot path has no such class. Racing threads all get the same class.
Throws<Class*> define_boot_class(Thread& thread, std::string_view name);

Thrown raise_failure(Thread& thread, const classfile::Failure& failure);

}  // namespace bromo::linker
