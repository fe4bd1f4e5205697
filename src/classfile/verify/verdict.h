// The outcome of verifying a class.
#pragma once

#include <optional>
#include <utility>

#include "base/format.h"
#include "classfile/class_file.h"

namespace bromo::classfile {

// Keeps the first failure. The checks of an instruction run on after one, without effect, so that
// they read as a list; loops stop at the next instruction.
class Verdict {
 public:
  explicit Verdict(const ClassFile& file) : file_{file} {}

  void enter_method(const MethodInfo& method) { method_ = &method; }
  void move_to(Bci bci) { bci_ = bci; }

  bool has_failed() const { return failure_.has_value(); }
  std::optional<Failure> take() { return std::exchange(failure_, std::nullopt); }

  // These return false.
  template <typename... Args>
  bool reject(FormatString<Args...> pattern, const Args&... args) {
    return fail(FailureKind::kVerifyError, pattern, fmt::make_format_args(args...));
  }
  template <typename... Args>
  bool reject_format(FormatString<Args...> pattern, const Args&... args) {
    return fail(FailureKind::kClassFormatError, pattern, fmt::make_format_args(args...));
  }
  // These two also rule out verifying the class in another way.
  template <typename... Args>
  bool reject_stack_map(FormatString<Args...> pattern, const Args&... args) {
    is_final_ |= !has_failed();
    return reject_format(pattern, args...);
  }
  bool abandon() {
    is_final_ |= !has_failed();
    return fail(FailureKind::kAlreadyThrown, "", {});
  }
  bool is_final() const { return is_final_; }

 private:
  bool fail(FailureKind kind, fmt::string_view pattern, fmt::format_args args) {
    if (has_failed()) return false;
    const ConstantPool pool = file_.pool();
    failure_ = Failure{
        kind, bromo::format("{} (in {}.{}{} at bytecode index {})", format_text(pattern, args),
                            file_.name(), pool.utf8(method_->name), pool.utf8(method_->descriptor),
                            bci_)};
    return false;
  }

  const ClassFile& file_;
  const MethodInfo* method_ = nullptr;
  Bci bci_ = 0;
  std::optional<Failure> failure_;
  bool is_final_ = false;
};

}  // namespace bromo::classfile
