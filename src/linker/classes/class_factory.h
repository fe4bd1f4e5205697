// Making and freeing the metadata of one class. Every check has been made before.
#pragma once

#include "linker/classes/dispatch_tables.h"
#include "linker/tables/class_definition.h"
#include "linker/tables/class_versions.h"

namespace bromo::linker {

// How far the VM relies on a class file.
enum class Trust : uint8_t {
  kNone,
  kUnverified,  // The format is checked, but the code is not verified.
  kFull,
};

struct ClassParts {
  const classfile::ClassFile* file;
  uint64_t file_digest;
  PoolTexts* texts;  // Null unless the file's texts were interned ahead.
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
// `build` is an attempt in the sense of linker/tables/metadata_room.h.
Throws<Class*> create_class(Thread& thread, const Loader& loader, uint32_t vtable_length,
                            size_t bytes, FunctionRef<bool(Class&)> build);

// Creates all of a class's metadata except its mirror and statics.
Throws<Class*> create_class(Thread& thread, const ClassParts& parts,
                            const ClassDefinition& definition);

// Gives the method its bytecode from `version`: a step of `create_class` that a redefinition
// repeats.
void attach_code(Method& method, ClassVersion& version, const classfile::MethodInfo& info);

// Makes the zeroed `added` the original of a method that `info`, of the class's newest version,
// adds.
Method& add_method(Class& type, AddedMethod& added, const classfile::MethodInfo& info);

// Frees the class's id, its symbols and any arena of its own. The class may be only partly built.
void free_class(Class& type);

// Resets the method as if it had never run. Its compiled code is not freed.
void make_cold(Method& method);

}  // namespace bromo::linker
