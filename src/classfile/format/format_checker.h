// What the parts of the parser share. Each check returns false once it has recorded a failure.
// Programs and searches match the failures' words, so those are the ones that `java` is known for.
#pragma once

#include <optional>

#include "base/format.h"
#include "base/units.h"
#include "classfile/format/parser.h"

namespace bromo::classfile {

// Reads a stretch of untrusted bytes. Past its end it returns zeros, and remembers that it did.
class ByteReader {
 public:
  explicit ByteReader(std::span<const uint8_t> bytes)
      : at_{bytes.data()}, end_{bytes.data() + bytes.size()} {}

  const uint8_t* position() const { return at_; }
  bool is_truncated() const { return is_truncated_; }
  bool is_exactly_consumed() const { return at_ == end_ && !is_truncated_; }

  bool skip(size_t bytes) {
    if (bytes > static_cast<size_t>(end_ - at_)) {
      is_truncated_ = true;
      at_ = end_;
      return false;
    }
    at_ += bytes;
    return true;
  }

  uint8_t u1() { return skip(1) ? at_[-1] : 0; }
  uint16_t u2() { return skip(2) ? read_u2(at_ - 2) : 0; }
  PoolIndex index() { return PoolIndex{u2()}; }
  uint32_t u4() { return skip(4) ? read_u4(at_ - 4) : 0; }

 private:
  const uint8_t* at_;
  const uint8_t* end_;
  bool is_truncated_ = false;
};

class FormatChecker {
 public:
  FormatChecker(const ClassFile& file, std::string_view class_name)
      : file_{file}, class_name_{class_name} {}

  const ClassFile& file() const { return file_; }
  ConstantPool pool() const { return file_.pool(); }
  bool is_at_least(uint16_t major_version) const { return file_.major_version >= major_version; }

  std::string_view class_name() const { return class_name_; }
  void set_class_name(std::string_view name) { class_name_ = name; }

  std::optional<Failure>& failure() { return failure_; }

  bool fail_with(FailureKind kind, std::string message);
  // Records a ClassFormatError, and appends the class's name to the message.
  template <typename... Args>
  bool fail(FormatString<Args...> pattern, const Args&... args) {
    return fail_in_class(pattern, fmt::make_format_args(args...));
  }
  // Records a ClassFormatError whose pattern names the class itself.
  template <typename... Args>
  bool fail_verbatim(FormatString<Args...> pattern, const Args&... args) {
    return fail_with(FailureKind::kClassFormatError, bromo::format(pattern, args...));
  }
  bool fail_descriptor(const char* sort, NameAndType member);
  bool check_not_truncated(const ByteReader& reader);

  // `message` may show the index.
  bool check_tag(PoolIndex index, Tag tag, FormatString<PoolIndex> message) {
    return pool().tag(index) == tag || fail(message, index);
  }
  bool check_tag_or_zero(PoolIndex index, Tag tag, FormatString<PoolIndex> message) {
    return index == 0 || check_tag(index, tag, message);
  }

  bool check_field_name_and_type(NameAndType field);
  bool check_method_name_and_type(NameAndType method);
  // Checks that the descriptor suits the name, if the name is an initialiser's.
  bool check_initializer_type(NameAndType method);

  // Moves over a list of attributes, and checks no more than their names and bounds.
  bool skip_attributes(ByteReader& reader);

 private:
  bool fail_in_class(fmt::string_view pattern, fmt::format_args args);

  const ClassFile& file_;
  std::string_view class_name_;
  std::optional<Failure> failure_;
};

// pool_checks.cpp
bool check_constant_pool(FormatChecker& checker);

// flag_checks.cpp
bool check_not_module(FormatChecker& checker, AccessFlags flags);
bool check_class_flags(FormatChecker& checker, AccessFlags flags);
bool check_field_flags(FormatChecker& checker, AccessFlags flags);
bool check_method_flags(FormatChecker& checker, AccessFlags flags, std::string_view name);

// attribute_checks.cpp
// For an attribute that runs past the end of the file, where its length may be the real fault.
bool check_declared_length(FormatChecker& checker, std::string_view name, uint32_t length);
bool check_field_attributes(FormatChecker& checker, const FieldInfo& field);
bool check_method_attributes(FormatChecker& checker, const MethodInfo& method);
bool check_class_attributes(FormatChecker& checker);

}  // namespace bromo::classfile
