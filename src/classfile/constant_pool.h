// A view of a checked constant pool (JVMS 4.4). Text is in modified UTF-8.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/check.h"
#include "base/index.h"
#include "classfile/big_endian.h"

namespace bromo::classfile {

enum PoolIndex : uint16_t {};
void is_index(PoolIndex);
using bromo::format_as;

// The index that no entry has, which stands for "none" where an index is optional.
inline constexpr PoolIndex kNoEntry{0};

inline PoolIndex read_index(const uint8_t* at) { return PoolIndex{read_u2(at)}; }

template <>
struct RowFormat<PoolIndex> {
  static PoolIndex read(const uint8_t* at) { return read_index(at); }
  static uint32_t size_at(const uint8_t* /*at*/) { return 2; }
};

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

// The bytes after an entry's tag, not counting a kUtf8's text; 0 for an unknown tag.
constexpr uint32_t entry_size(Tag tag) {
  switch (tag) {
    case Tag::kUtf8:
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodType:
    case Tag::kModule:
    case Tag::kPackage: return 2;
    case Tag::kMethodHandle: return 3;
    case Tag::kInteger:
    case Tag::kFloat:
    case Tag::kFieldRef:
    case Tag::kMethodRef:
    case Tag::kInterfaceMethodRef:
    case Tag::kNameAndType:
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: return 4;
    case Tag::kLong:
    case Tag::kDouble: return 8;
    default: return 0;
  }
}

// Each index has a tag and a word. The word holds the bytes that follow the tag in the class file,
// the first in its highest bits; a long or double goes on in the next word. A kUtf8's word is
// instead the offset from `texts` of its two bytes of length and its text, so that pools can share
// texts.
//
// Each accessor except `tag` and `word` needs an entry of its own kind.
class ConstantPool {
 public:
  ConstantPool() = default;
  ConstantPool(std::span<const uint32_t> words, const Tag* tags, const uint8_t* texts,
               uint16_t major_version)
      : words_{words.data()},
        tags_{tags},
        texts_{texts},
        size_{static_cast<uint32_t>(words.size())},
        major_version_{major_version} {}

  // One more than the highest index.
  uint32_t size() const { return size_; }

  // The class file's major version.
  uint16_t major_version() const { return major_version_; }

  uint32_t word(PoolIndex index) const { return words_[index]; }

  Tag tag(PoolIndex index) const { return index < size_ ? tags_[index] : Tag::kInvalid; }

  std::string_view utf8(PoolIndex index) const {
    const uint8_t* length = texts_ + word(index, Tag::kUtf8);
    return {reinterpret_cast<const char*>(length + 2), read_u2(length)};
  }

  int32_t int_value(PoolIndex index) const {
    return static_cast<int32_t>(word(index, Tag::kInteger));
  }
  float float_value(PoolIndex index) const {
    return std::bit_cast<float>(word(index, Tag::kFloat));
  }
  int64_t long_value(PoolIndex index) const {
    return static_cast<int64_t>(two_words(index, Tag::kLong));
  }
  double double_value(PoolIndex index) const {
    return std::bit_cast<double>(two_words(index, Tag::kDouble));
  }

  // Returns a name such as "java/lang/String", or a descriptor for an array class.
  std::string_view class_name(PoolIndex index) const { return text(index, Tag::kClass); }
  std::string_view string(PoolIndex index) const { return text(index, Tag::kString); }
  std::string_view method_type(PoolIndex index) const { return text(index, Tag::kMethodType); }

  NameAndType name_and_type(PoolIndex index) const {
    BROMO_ASSERT(tag(index) == Tag::kNameAndType);
    return {utf8(first_operand(index)), utf8(second_operand(index))};
  }

  // Reads a Fieldref, Methodref or InterfaceMethodref entry.
  MemberRef member_ref(PoolIndex index) const {
    const PoolIndex holder = first_operand(index);
    const auto [name, descriptor] = name_and_type(second_operand(index));
    return {holder, class_name(holder), name, descriptor};
  }

  MethodHandleRef method_handle(PoolIndex index) const {
    const uint32_t bits = word(index, Tag::kMethodHandle);
    return {static_cast<ReferenceKind>(bits >> 24), static_cast<PoolIndex>(bits >> 8)};
  }

  // Reads a Dynamic or InvokeDynamic entry.
  DynamicRef dynamic(PoolIndex index) const {
    const auto [name, descriptor] = name_and_type(second_operand(index));
    return {first_operand(index), name, descriptor};
  }

  // Returns the descriptor of a member reference, dynamic constant or call site.
  std::string_view descriptor(PoolIndex index) const {
    return utf8(second_operand(second_operand(index)));
  }

  // The indices inside an entry: a class's or string's text, a member reference's class and name
  // and type, a name and type's name and descriptor.
  PoolIndex first_operand(PoolIndex index) const {
    return static_cast<PoolIndex>(words_[index] >> 16);
  }
  PoolIndex second_operand(PoolIndex index) const {
    return static_cast<PoolIndex>(words_[index] & 0xFFFF);
  }

 private:
  uint32_t word(PoolIndex index, Tag expected) const {
    BROMO_ASSERT(tag(index) == expected);
    return words_[index];
  }
  uint64_t two_words(PoolIndex index, Tag expected) const {
    return uint64_t{word(index, expected)} << 32 | words_[index + 1];
  }
  std::string_view text(PoolIndex index, Tag expected) const {
    BROMO_ASSERT(tag(index) == expected);
    return utf8(first_operand(index));
  }

  const uint32_t* words_ = nullptr;
  const Tag* tags_ = nullptr;
  const uint8_t* texts_ = nullptr;
  uint32_t size_ = 0;
  uint16_t major_version_ = 0;
};

}  // namespace bromo::classfile
