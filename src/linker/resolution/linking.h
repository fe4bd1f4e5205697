// Linking a class (JVMS 5.4.1 and 5.4.2) and initialising it (JVMS 5.5).
#pragma once

#include "classfile/class_file.h"
#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::linker {

// Verifies the class and fills its itables, after linking its supertypes.
Throws<void> link_class(Thread& thread, Class& type);

// Verifies `file` as the code of `type`.
Throws<void> verify_file(Thread& thread, const Class& type, const classfile::ClassFile& file);

Throws<void> run_initialization(Thread& thread, Class& type);

// Links the class first. Returns at once on the thread that is running the initialiser.
inline Throws<void> initialize_class(Thread& thread, Class& type) {
  return type.is_initialized() ? Throws<void>{} : run_initialization(thread, type);
}

}  // namespace bromo::linker
