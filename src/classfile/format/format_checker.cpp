// Reporting format errors, and the checks that several parts of a file need.
#include "classfile/format/format_checker.h"

#include "classfile/descriptor.h"
#include "classfile/version.h"

namespace bromo::classfile {

bool FormatChecker::fail_with(FailureKind kind, std::string message) {
  failure_ = Failure{kind, std::move(message)};
  return false;
}

bool FormatChecker::fail_in_class(fmt::string_view pattern, fmt::format_args args) {
  return fail_with(FailureKind::kClassFormatError,
                   bromo::format("{} in class file {}", format_text(pattern, args), class_name_));
}

bool FormatChecker::check_not_truncated(const ByteReader& reader) {
  return !reader.is_truncated() || fail_verbatim("Truncated class file");
}

bool FormatChecker::fail_descriptor(const char* sort, NameAndType member) {
  const auto [name, descriptor] = member;
  if (descriptor.find(std::string(kMaxArrayDimensions + 1, '[')) != std::string_view::npos) {
    return fail("Array type descriptor has more than {} dimensions", kMaxArrayDimensions);
  }
  for (size_t start = descriptor.find('L'); start != std::string_view::npos;) {
    const size_t end = descriptor.find(';', start);
    if (end != std::string_view::npos &&
        !is_valid_class_name(descriptor.substr(start + 1, end - start - 1))) {
      return fail("Class name is empty or contains illegal character in descriptor");
    }
    start = descriptor.find('L', end);
  }
  return fail_verbatim(R"({} "{}" in class {} has illegal signature "{}")", sort, name, class_name_,
                       descriptor);
}

bool FormatChecker::check_field_name_and_type(NameAndType field) {
  if (!is_valid_field_name(field.name)) {
    return fail_verbatim("Illegal field name \"{}\" in class {}", field.name, class_name_);
  }
  return is_valid_field_descriptor(field.descriptor) || fail_descriptor("Field", field);
}

bool FormatChecker::check_method_name_and_type(NameAndType method) {
  if (!is_valid_method_name(method.name)) {
    return fail_verbatim("Illegal method name \"{}\" in class {}", method.name, class_name_);
  }
  return is_valid_method_descriptor(method.descriptor) || fail_descriptor("Method", method);
}

bool FormatChecker::check_initializer_type(NameAndType method) {
  const auto [name, descriptor] = method;
  const bool is_legal = (name[0] != '<' || descriptor.back() == 'V') &&
                        (name != "<clinit>" || descriptor == "()V" || !is_at_least(kJava7));
  return is_legal || fail_descriptor("Method", method);
}

bool FormatChecker::skip_attributes(ByteReader& reader) {
  for (uint32_t left = reader.u2(); left > 0; --left) {
    const PoolIndex name = reader.index();
    const uint32_t length = reader.u4();
    if (reader.is_truncated()) break;
    if (!check_tag(name, Tag::kUtf8, "Attribute name has bad constant pool index {}")) return false;
    if (!reader.skip(length) && !check_declared_length(*this, pool().utf8(name), length))
      return false;
  }
  return check_not_truncated(reader);
}

}  // namespace bromo::classfile
