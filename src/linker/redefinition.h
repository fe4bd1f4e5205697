// Giving a loaded class a new class file.
//
// Each version but the first has a *keeper*: a class without members that Java code never sees, and
// that can die alone. The keeper owns the version's metadata and constants. Frames, code and stack
// traces keep a method's keeper alive, and a class keeps the keeper of its newest version. So an
// old version is unloaded like any class, once nothing uses it.
#pragma once

#include "classfile/class_file.h"
#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::linker {

// A new version may change code, constants and most attributes, but not the shape of the class.
// Under an option it may also add and delete methods that are private, and static or final.
enum class Incompatibility : uint8_t {
  kNone,
  kName,
  kHierarchy,
  kClassModifiers,
  kClassAttribute,  // The nest, the record components or the permitted subclasses.
  kFields,
  kMethodAdded,
  kMethodDeleted,
  kMethodModifiers,
  kObjectConstructor,  // Generated code assumes that Object.<init> is empty.
};

Incompatibility find_incompatibility(const Class& type, const classfile::ClassFile& file);

// Makes the keeper of the next version of `type`. The keeper lives at least as long as the current
// handle scope.
Throws<Class*> prepare_keeper(Thread& thread, Class& type);

// All the metadata that a redefinition takes, so that it cannot fail half way.
struct PreparedVersion {
  ClassVersion* version = nullptr;
  std::span<Method> replacements;
  std::span<AddedMethod> additions;
};

// `file` is compatible and verified. Nothing else redefines the class before `redefine_class`.
Throws<PreparedVersion> prepare_version(Thread& thread, Class& type, Class& keeper,
                                        const classfile::ClassFile& file,
                                        std::span<const uint8_t> untransformed);

// From now on, calls run the methods of `file`. Running frames go on with the old methods. The
// world is stopped, and the caller invalidates the code that has inlined the class's methods.
void redefine_class(Class& type, PreparedVersion prepared, const classfile::ClassFile& file);

// Returns the newest version, which stays in memory as long as the current handle scope. Code that
// reads attributes across a safepoint must take them and their pool from one version.
ClassVersion& hold_version(Thread& thread, const Class& type);

}  // namespace bromo::linker
