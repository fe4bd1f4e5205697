// Keeping a parsed class file in metadata.
#pragma once

#include "classfile/class_file.h"
#include "layout/metadata/class.h"

namespace bromo::linker {

// About what `create_version` takes of an arena.
size_t version_bytes(const classfile::ClassFile& file, std::span<const uint8_t> untransformed);

// Sets `keeper.kept_version`. False if the metadata space is full.
[[nodiscard]] bool create_version(Class& type, Class& keeper, const classfile::ClassFile& file,
                                  std::span<const uint8_t> untransformed);

// Gives back its symbols.
void release_version(const ClassVersion& version);

}  // namespace bromo::linker
