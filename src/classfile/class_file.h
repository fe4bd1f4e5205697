// What the parser finds in a class file, and how this layer reports a bad one.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/access_flags.h"
#include "classfile/method_code.h"

namespace bromo::classfile {

// Offsets count from the start of the file, so they also hold in a copy of its bytes.

struct FieldInfo {
  AccessFlags flags;
  PoolIndex name;
  PoolIndex descriptor;
  PoolIndex constant_value;    // 0 unless the field is static and has one.
  uint32_t attributes_offset;  // For Attributes::at.
  bool has_annotations;        // Counts only annotations that are visible at run time.
};

struct MethodInfo {
  AccessFlags flags;  // Just kStatic for `<clinit>`.
  PoolIndex name;
  PoolIndex descriptor;
  uint16_t argument_slots;     // The receiver included.
  uint32_t attributes_offset;  // For Attributes::at.
  uint32_t code_offset;        // For MethodCode::at; 0 if the method is abstract or native.
  bool has_annotations;        // Counts only annotations that are visible at run time.
};

struct ClassFile {
  static constexpr uint32_t kMagic = 0xCAFEBABE;
  // The first entry of the pool follows the magic number, the versions and the count.
  static constexpr uint32_t kPoolOffset = 10;

  ConstantPool pool() const { return {pool_words, pool_tags.data(), bytes.data(), major_version}; }
  std::string_view name() const { return pool().class_name(this_class); }
  Table<PoolIndex> interfaces() const { return Table<PoolIndex>::at(&bytes[interfaces_offset]); }
  Attributes attributes() const { return Attributes::at(&bytes[attributes_offset]); }
  MethodBody body(const MethodInfo& method) const {
    return {pool(), MethodCode::at(&bytes[method.code_offset]), pool().utf8(method.descriptor),
            method.flags.is_static()};
  }

  std::span<const uint8_t> bytes;  // Borrowed.
  std::vector<uint32_t> pool_words;
  std::vector<Tag> pool_tags;
  uint32_t body_offset = 0;  // Where the bytes after the constant pool start.
  uint16_t major_version = 0;
  uint16_t minor_version = 0;
  AccessFlags flags;
  PoolIndex this_class{};
  PoolIndex super_class{};  // 0 only in java.lang.Object.
  uint32_t interfaces_offset = 0;
  std::vector<FieldInfo> fields;
  std::vector<MethodInfo> methods;
  uint32_t attributes_offset = 0;
};

enum class FailureKind : uint8_t {
  kClassFormatError,
  kMissingCode,  // Also thrown as a ClassFormatError.
  kUnsupportedClassVersionError,
  kNoClassDefFoundError,
  kVerifyError,
  kAlreadyThrown,  // ClassHierarchy::load failed, and its exception stands.
};

struct Failure {
  FailureKind kind;
  std::string message;
};

}  // namespace bromo::classfile
