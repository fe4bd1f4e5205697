#include "layout/metadata/class.h"

#include "classfile/class_file_writer.h"

namespace bromo {

std::vector<uint8_t> ClassVersion::write_class_file() const {
  return classfile::write_class_file(minor_version, pool(), body.span());
}

}  // namespace bromo
