// Keeping a parsed class file in metadata.
#pragma once

#include "classfile/class_file.h"
#include "layout/metadata/class.h"

namespace bromo::linker {

// The symbols of a constant pool's texts. Holds one use of each, until a version takes them over.
class PoolTexts : Immovable {
 public:
  ~PoolTexts();

  // Does nothing if the texts are held already. Returns false if the metadata space is full.
  [[nodiscard]] bool intern(const classfile::ConstantPool& pool);
  void move_to(ClassVersion& version, const classfile::ConstantPool& pool);

 private:
  std::vector<Link<const Symbol>> symbols_;
};

// Estimates how much of an arena `create_version` takes.
size_t version_bytes(const classfile::ClassFile& file, std::span<const uint8_t> untransformed);

// Sets `keeper.kept_version`. Returns false if the metadata space is full. `texts` may have the
// file's texts interned already.
[[nodiscard]] bool create_version(Class& type, Class& keeper, const classfile::ClassFile& file,
                                  std::span<const uint8_t> untransformed,
                                  PoolTexts* texts = nullptr);

// Releases the version's symbols.
void release_version(const ClassVersion& version);

}  // namespace bromo::linker
