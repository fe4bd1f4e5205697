// Checks combinations of access flags. Compilers before Java 5 set some that were later forbidden.
#include <bit>

#include "classfile/format/format_checker.h"
#include "classfile/version.h"

namespace bromo::classfile {
namespace {

using Flags = AccessFlags;

bool has_one_visibility_at_most(Flags flags) {
  constexpr unsigned kVisibilities = Flags::kPublic | Flags::kPrivate | Flags::kProtected;
  return std::popcount(flags.bits & kVisibilities) <= 1;
}

uint16_t since(const FormatChecker& checker, uint16_t major_version, uint16_t flags) {
  return checker.is_at_least(major_version) ? flags : 0;
}

uint16_t forbidden_with_abstract(const FormatChecker& checker) {
  // Since Java 17, ACC_STRICT has no meaning.
  const uint16_t strict = checker.is_at_least(kJava17) ? 0 : Flags::kStrict;
  return Flags::kFinal | Flags::kNative | Flags::kPrivate | Flags::kStatic |
         since(checker, kJava5, Flags::kSynchronized | strict);
}

bool is_legal_method(const FormatChecker& checker, Flags flags, std::string_view name) {
  if (!has_one_visibility_at_most(flags)) return false;
  if (flags.is_abstract() && flags.has_any(forbidden_with_abstract(checker))) return false;
  if (!checker.file().flags.is_interface()) {
    return name != "<init>" ||
           !flags.has_any(Flags::kStatic | Flags::kFinal | Flags::kSynchronized | Flags::kNative |
                          Flags::kAbstract | since(checker, kJava5, Flags::kBridge));
  }
  if (!checker.is_at_least(kJava8)) return flags.has_all(Flags::kPublic | Flags::kAbstract);
  return flags.has_any(Flags::kPublic | Flags::kPrivate) &&
         !flags.has_any(Flags::kNative | Flags::kFinal | Flags::kSynchronized);
}

}  // namespace

bool check_not_module(FormatChecker& checker, AccessFlags flags) {
  return !flags.has_any(since(checker, kJava9, Flags::kModule)) ||
         checker.fail_with(FailureKind::kNoClassDefFoundError,
                           bromo::format("{} is not a class because access_flag ACC_MODULE is set",
                                         checker.class_name()));
}

bool check_class_flags(FormatChecker& checker, AccessFlags flags) {
  const uint16_t forbidden =
      flags.is_interface() ? Flags::kSuper | Flags::kEnum : Flags::kAnnotation;
  const bool is_legal = !flags.has_all(Flags::kAbstract | Flags::kFinal) &&
                        (flags.is_abstract() || !flags.is_interface()) &&
                        !flags.has_any(since(checker, kJava5, forbidden));
  return is_legal || checker.fail_verbatim("Illegal class modifiers in class {}: 0x{:X}",
                                           checker.class_name(), flags.bits);
}

bool check_field_flags(FormatChecker& checker, AccessFlags flags) {
  bool is_legal =
      has_one_visibility_at_most(flags) && !flags.has_all(Flags::kFinal | Flags::kVolatile);
  if (checker.file().flags.is_interface()) {
    is_legal = is_legal && flags.has_all(Flags::kPublic | Flags::kStatic | Flags::kFinal) &&
               !flags.has_any(Flags::kTransient | since(checker, kJava5, Flags::kEnum));
  }
  return is_legal || checker.fail_verbatim("Illegal field modifiers in class {}: 0x{:X}",
                                           checker.class_name(), flags.bits);
}

bool check_method_flags(FormatChecker& checker, AccessFlags flags, std::string_view name) {
  if (name == "<clinit>") return flags.is_static() || checker.fail("Method <clinit> is not static");
  if (name == "<init>" && checker.file().flags.is_interface()) {
    return checker.fail_verbatim("Interface cannot have a method named <init>, class file {}",
                                 checker.class_name());
  }
  return is_legal_method(checker, flags, name) ||
         checker.fail_verbatim("Method {} in class {} has illegal modifiers: 0x{:X}", name,
                               checker.class_name(), flags.bits);
}

}  // namespace bromo::classfile
