// A view of a checked constant pool (JVMS 4.4). Text is in modified UTF-8.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/check.h"
#include "classfile/big_endian.h"

namespace bromo::classfile {

using PoolIndex = uint16_t;

enum class Tag : uint8_t {
  kInvalid = 0,  // Index 0, the second half of a long or double, and indices out of range.
  kUtf8 = 1,
  kInteger = 3,
  kFloat,
  kLong,
  kDouble,
  kClass,
  kString,
  kFieldRef,
  kMethodRef,
  kInterfaceMethodRef,
  kNameAndType,
  kMethodHandle = 15,
  kMethodType,
  kDynamic,
  kInvokeDynamic,
  kModule,
  kPackage,
};

enum class ReferenceKind : uint8_t {
  kGetField = 1,
  kGetStatic,
  kPutField,
  kPutStatic,
  kInvokeVirtual,
  kInvokeStatic,
  kInvokeSpecial,
  kNewInvokeSpecial,
  kInvokeInterface,
};

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

struct MemberRef {
  PoolIndex class_index;
  std::string_view class_name;
  std::string_view name;
  std::string_view descriptor;
};

struct MethodHandleRef {
  ReferenceKind kind;
  PoolIndex member;
};

struct DynamicRef {
  uint16_t bootstrap_method;  // A row of the BootstrapMethods attribute.
  std::string_view name;
  std::string_view descriptor;
};

// Each reader but `tag` needs an entry of its own kind.
class ConstantPool {
 public:
  ConstantPool() = default;
  // `entry_offsets` locates each entry's tag byte, and is 0 for an unusable index.
  ConstantPool(const uint8_t* class_bytes, std::span<const uint32_t> entry_offsets)
      : bytes_{class_bytes}, offsets_{entry_offsets} {}

  // One more than the highest index.
  uint32_t size() const { return static_cast<uint32_t>(offsets_.size()); }

  // Of the class file.
  uint16_t major_version() const { return read_u2(bytes_ + 6); }

  Tag tag(PoolIndex index) const {
    if (index >= offsets_.size() || offsets_[index] == 0) return Tag::kInvalid;
    return static_cast<Tag>(bytes_[offsets_[index]]);
  }

  std::string_view utf8(PoolIndex index) const {
    const uint8_t* length = body(index, Tag::kUtf8);
    return {reinterpret_cast<const char*>(length + 2), read_u2(length)};
  }

  int32_t int_value(PoolIndex index) const { return read_s4(body(index, Tag::kInteger)); }
  float float_value(PoolIndex index) const {
    return std::bit_cast<float>(read_u4(body(index, Tag::kFloat)));
  }
  int64_t long_value(PoolIndex index) const {
    return static_cast<int64_t>(read_u8(body(index, Tag::kLong)));
  }
  double double_value(PoolIndex index) const {
    return std::bit_cast<double>(read_u8(body(index, Tag::kDouble)));
  }

  // "java/lang/String", or a descriptor for an array class.
  std::string_view class_name(PoolIndex index) const { return text(index, Tag::kClass); }
  std::string_view string(PoolIndex index) const { return text(index, Tag::kString); }
  std::string_view method_type(PoolIndex index) const { return text(index, Tag::kMethodType); }

  NameAndType name_and_type(PoolIndex index) const {
    const uint8_t* at = body(index, Tag::kNameAndType);
    return {utf8(read_u2(at)), utf8(read_u2(at + 2))};
  }

  // Of a field, method or interface method.
  MemberRef member_ref(PoolIndex index) const {
    const PoolIndex holder = first_operand(index);
    const auto [name, descriptor] = name_and_type(second_operand(index));
    return {holder, class_name(holder), name, descriptor};
  }

  MethodHandleRef method_handle(PoolIndex index) const {
    const uint8_t* at = body(index, Tag::kMethodHandle);
    return {static_cast<ReferenceKind>(at[0]), read_u2(at + 1)};
  }

  // Of a dynamic constant or call site.
  DynamicRef dynamic(PoolIndex index) const {
    const auto [name, descriptor] = name_and_type(second_operand(index));
    return {first_operand(index), name, descriptor};
  }

  // Of a member reference, dynamic constant or call site.
  std::string_view descriptor(PoolIndex index) const {
    return utf8(second_operand(second_operand(index)));
  }

  // The indices inside an entry: a class's or string's text, a member reference's class and name
  // and type, a name and type's name and descriptor.
  PoolIndex first_operand(PoolIndex index) const { return read_u2(bytes_ + offsets_[index] + 1); }
  PoolIndex second_operand(PoolIndex index) const { return read_u2(bytes_ + offsets_[index] + 3); }

 private:
  const uint8_t* body(PoolIndex index, Tag expected) const {
    BROMO_ASSERT(tag(index) == expected);
    return bytes_ + offsets_[index] + 1;
  }
  std::string_view text(PoolIndex index, Tag expected) const {
    return utf8(read_u2(body(index, expected)));
  }

  const uint8_t* bytes_ = nullptr;
  std::span<const uint32_t> offsets_;
};

}  // namespace bromo::classfile
