// The message of a failed verification: a headline, and then details for whoever made the code.
#include "classfile/verify/verdict.h"

#include "classfile/opcodes.h"
#include "classfile/verify/stack_map_listing.h"

namespace bromo::classfile {
namespace {

std::string_view instruction_name(std::span<const uint8_t> bytecode, Bci bci) {
  if (bci >= bytecode.size() || bytecode[bci] >= kOpcodeCount) return "<illegal>";
  return name(static_cast<Opcode>(bytecode[bci]));
}

}  // namespace

bool Verdict::fail(FailureKind kind, Headline headline, fmt::string_view reason,
                   fmt::format_args args) {
  if (has_failed()) return false;
  const MethodBody body = file_.body(*method_);
  const std::string_view method = body.pool.utf8(method_->name);
  const std::string_view descriptor = body.pool.utf8(method_->descriptor);
  std::string message = strategy_ == Strategy::kTypeChecking
                            ? std::string{headline.checked}
                            : bromo::format("(class: {}, method: {} signature: {}) {}",
                                            file_.name(), method, descriptor, headline.inferred);
  message += bromo::format("\nException Details:\n  Location:\n    {}.{}{} @{}: {}\n", file_.name(),
                           method, descriptor, bci_, instruction_name(body.code.bytecode, bci_));
  if (reason.size() != 0)
    message += bromo::format("  Reason:\n    {}\n", format_text(reason, args));
  const auto stack_map = body.code.attributes().find(body.pool, "StackMapTable");
  if (stack_map && strategy_ == Strategy::kTypeChecking) {
    message += "  Stackmap Table:\n" + list_stack_map(*stack_map);
  }
  failure_ = Failure{kind, std::move(message)};
  return false;
}

}  // namespace bromo::classfile
