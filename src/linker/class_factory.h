// Making and freeing the metadata of one class. Every check has been made before.
#pragma once

#include "linker/defining.h"
#include "linker/dispatch_tables.h"

namespace bromo::linker {

// How far the VM relies on a class file.
enum class Trust : uint8_t {
  kNone,
  kUnverified,  // Its format is checked.
  kFull,
};

struct ClassParts {
  const classfile::ClassFile* file;
  std::string_view name;
  Loader* loader;
  Package* package;
  Class* super;
  std::vector<Class*> interfaces;
  VtablePlan vtable;
  Trust trust;
  bool bytes_are_in_arena;                 // The loader's.
  std::span<const uint8_t> untransformed;  // As in ClassVersion.
};

// A zeroed class with room for its vtable; OutOfMemoryError if even a collection makes none.
Throws<Class*> allocate_class(Thread& thread, uint32_t vtable_length);

// Fills in an allocated class, all but its mirror and statics. It reaches no safepoint.
void build_class(Class& type, const ClassParts& parts, const ClassDefinition& definition);

// Two steps of `build_class`, which a redefinition repeats.
ClassVersion& create_version(Class& type, Class& keeper, const classfile::ClassFile& file,
                             bool bytes_are_in_arena, std::span<const uint8_t> untransformed);
void attach_code(Method& method, ClassVersion& version, const classfile::MethodInfo& info);

// The original of a method that `info`, of the class's newest version, adds.
Method& add_method(Class& type, const classfile::MethodInfo& info);

// Gives back its id, its symbols and any arena of its own.
void free_class(Class& type);

// As if it had never run. Its code is not freed.
void make_cold(Method& method);

}  // namespace bromo::linker
