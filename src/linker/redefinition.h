// Giving a loaded class a new class file.
#pragma once

#include "classfile/class_file.h"
#include "layout/class.h"

namespace bromo::linker {

// A new version may change code, constants and most attributes, but not the shape of the class.
enum class Incompatibility : uint8_t {
  kNone,
  kName,
  kHierarchy,
  kClassModifiers,
  kClassAttribute,  // Its nest, its record components or its permitted subclasses.
  kFields,
  kMethodAdded,
  kMethodDeleted,
  kMethodModifiers,
  kObjectConstructor,  // Generated code takes it to be empty.
};

Incompatibility find_incompatibility(const Class& type, const classfile::ClassFile& file);

// From now on, calls run the methods of `file`, which is compatible and verified. Running frames go
// on with the old ones. The world is stopped, and the caller invalidates the code that has inlined
// the class's methods.
void redefine_class(Class& type, const classfile::ClassFile& file,
                    std::span<const uint8_t> untransformed);

}  // namespace bromo::linker
