// Making and freeing the metadata of one class. Every check has been made before.
#pragma once

#include "linker/classes/dispatch_tables.h"
#include "linker/tables/class_definition.h"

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
  std::span<const uint8_t> untransformed;  // As in ClassVersion.
};

// `build` fills in a zeroed class that has room for its vtable, taking about `bytes` of an arena.
// It is an attempt, as linker/tables/metadata_room.h describes it.
Throws<Class*> create_class(Thread& thread, const Loader& loader, uint32_t vtable_length,
                            size_t bytes, FunctionRef<bool(Class&)> build);

// All but its mirror and statics.
Throws<Class*> create_class(Thread& thread, const ClassParts& parts,
                            const ClassDefinition& definition);

// A step of that, which a redefinition repeats.
void attach_code(Method& method, ClassVersion& version, const classfile::MethodInfo& info);

// Makes the zeroed `added` the original of a method that `info`, of the class's newest version,
// adds.
Method& add_method(Class& type, AddedMethod& added, const classfile::MethodInfo& info);

// Gives back its id, its symbols and any arena of its own. It may be only partly built.
void free_class(Class& type);

// As if it had never run. Its code is not freed.
void make_cold(Method& method);

}  // namespace bromo::linker
