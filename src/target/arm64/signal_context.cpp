#include "target/signal_context.h"

#include <csignal>

#include "target/abi.h"

namespace bromo {

const int SignalContext::kDwarfFramePointer = 29;

Address SignalContext::pc() const { return context_->uc_mcontext.pc; }
// In generated code it may lie below Java's, over words that are no longer in use.
Address SignalContext::sp() const { return context_->uc_mcontext.sp; }
Address SignalContext::fp() const { return context_->uc_mcontext.regs[raw(kFramePointer)]; }

StackRegisters SignalContext::stack_registers() const {
  return {pc(), sp(), fp(), context_->uc_mcontext.regs[raw(kLinkRegister)]};
}

std::vector<SignalContext::Register> SignalContext::general_registers() const {
  std::vector<Register> registers;
  for (uint8_t number = 0; number < kRegisterCount; ++number) {
    registers.push_back(
        {arm64::name_of(bromo::Register{number}), context_->uc_mcontext.regs[number]});
  }
  registers.push_back({"sp", sp()});
  return registers;
}

// The kernel's frame for a signal starts with the siginfo_t and the context, which is also the
// handler's third argument.
SignalContext SignalContext::outermost(Address handler_return) const {
  const auto& registers = context_->uc_mcontext.regs;
  const Address outer = registers[2];
  if (outer != sp() + sizeof(siginfo_t) || registers[raw(kLinkRegister)] != handler_return)
    return *this;
  return SignalContext{at_address<void>(outer)}.outermost(handler_return);
}

void SignalContext::continue_at(Address pc) const { context_->uc_mcontext.pc = pc; }

}  // namespace bromo
