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
  return !reader.is_truncated() ||
         fail_with(FailureKind::kClassFormatError, "Truncated class file");
}

bool FormatChecker::check_field_name_and_type(NameAndType field) {
  if (!is_valid_field_name(field.name)) return fail("Illegal field name \"{}\"", field.name);
  return is_valid_field_descriptor(field.descriptor) ||
         fail("Field \"{}\" has illegal signature \"{}\"", field.name, field.descriptor);
}

bool FormatChecker::check_method_name_and_type(NameAndType method) {
  const auto [name, descriptor] = method;
  if (!is_valid_method_name(name)) return fail("Illegal method name \"{}\"", name);
  const bool is_legal = is_valid_method_descriptor(descriptor) &&
                        (name[0] != '<' || descriptor.back() == 'V') &&
                        (name != "<clinit>" || descriptor == "()V" || !is_at_least(kJava7));
  return is_legal || fail("Method \"{}\" has illegal signature \"{}\"", name, descriptor);
}

bool FormatChecker::skip_attributes(ByteReader& reader) {
  for (uint32_t left = reader.u2(); left > 0; --left) {
    const PoolIndex name = reader.u2();
    reader.skip(reader.u4());
    if (reader.is_truncated()) break;
    if (!check_tag(name, Tag::kUtf8, "an attribute's name")) return false;
  }
  return check_not_truncated(reader);
}

}  // namespace bromo::classfile
