// Putting a parsed class file together again.
#pragma once

#include <span>
#include <vector>

#include "classfile/constant_pool.h"

namespace bromo::classfile {

// `body` is all that follows the constant pool. The result is the file that was parsed, byte for
// byte.
std::vector<uint8_t> write_class_file(uint16_t minor_version, const ConstantPool& pool,
                                      std::span<const uint8_t> body);

}  // namespace bromo::classfile
