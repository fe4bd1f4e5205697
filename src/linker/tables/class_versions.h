// Keeping a parsed class file in metadata.
#pragma once

#include "classfile/class_file.h"
#include "layout/metadata/class.h"

namespace bromo::linker {

// Estimates how much of an arena `create_version` takes.
size_t version_bytes(const classfile::ClassFile& file, std::span<const uint8_t> untransformed);

// Sets `keeper.kept_version`. Returns false if the metadata space is full.
[[nodiscard]] bool create_version(Class& type, Class& keeper, const classfile::ClassFile& file,
                                  std::span<const uint8_t> untransformed);

// Releases the version's symbols.
void release_version(const ClassVersion& version);

}  // namespace bromo::linker
