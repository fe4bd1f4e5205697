// The outcome of verifying a class.
#pragma once

#include <optional>
#include <utility>

#include "base/format.h"
#include "classfile/class_file.h"

namespace bromo::classfile {

enum class Strategy : uint8_t { kTypeChecking, kInference };

// The first line of a failure. Programs and searches match it, so it has the words that `java` is
// known for, which differ by strategy.
struct Headline {
  std::string_view checked;
  std::string_view inferred = checked;
};

inline constexpr Headline kStackOverflow{"Operand stack overflow", "Stack size too large"};
inline constexpr Headline kFallsOffTheEnd{"Control flow falls through code end",
                                          "Falling off the end of the code"};

// Keeps the first failure. The checks of an instruction run on after a failure, without effect, so
// that they read as a list; loops stop at the next instruction.
class Verdict {
 public:
  explicit Verdict(const ClassFile& file) : file_{file} {}

  const ClassFile& file() const { return file_; }
  void enter_method(const MethodInfo& method, Strategy strategy) {
    method_ = &method;
    strategy_ = strategy;
  }
  void move_to(Bci bci) { bci_ = bci; }

  bool has_failed() const { return failure_.has_value(); }
  std::optional<Failure> take() { return std::exchange(failure_, std::nullopt); }

  // Each `reject` function records a failure, and returns false.
  bool reject(Headline headline) { return fail(FailureKind::kVerifyError, headline, "", {}); }
  template <typename... Args>
  bool reject(Headline headline, FormatString<Args...> reason, const Args&... args) {
    return fail(FailureKind::kVerifyError, headline, reason, fmt::make_format_args(args...));
  }
  bool reject_format(std::string_view headline) {
    return fail(FailureKind::kClassFormatError, {headline}, "", {});
  }
  // `reject_stack_map` and `abandon` also rule out falling back to verification by inference.
  bool reject_stack_map(std::string_view headline) {
    is_final_ |= !has_failed();
    return reject_format(headline);
  }
  bool abandon() {
    is_final_ |= !has_failed();
    return fail(FailureKind::kAlreadyThrown, {""}, "", {});
  }
  bool is_final() const { return is_final_; }

 private:
  bool fail(FailureKind kind, Headline headline, fmt::string_view reason, fmt::format_args args);

  const ClassFile& file_;
  const MethodInfo* method_ = nullptr;
  Strategy strategy_ = Strategy::kTypeChecking;
  Bci bci_{};
  std::optional<Failure> failure_;
  bool is_final_ = false;
};

}  // namespace bromo::classfile
