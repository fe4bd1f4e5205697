#include "target/signal_context.h"

#include "target/abi.h"

namespace bromo {

const int SignalContext::kDwarfFramePointer = 6;

Address SignalContext::pc() const { return context_->uc_mcontext.gregs[REG_RIP]; }
Address SignalContext::sp() const { return context_->uc_mcontext.gregs[REG_RSP]; }
Address SignalContext::fp() const { return context_->uc_mcontext.gregs[REG_RBP]; }
StackRegisters SignalContext::stack_registers() const { return {pc(), sp(), fp()}; }

std::vector<SignalContext::Register> SignalContext::general_registers() const {
  constexpr int kSlots[kRegisterCount] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                          REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                          REG_R12, REG_R13, REG_R14, REG_R15};
  std::vector<Register> registers;
  for (uint8_t number = 0; number < kRegisterCount; ++number) {
    registers.push_back({x64::name_of(bromo::Register{number}),
                         static_cast<uint64_t>(context_->uc_mcontext.gregs[kSlots[number]])});
  }
  return registers;
}

// The kernel's frame for a signal is that return address, and then the context, which is also the
// handler's third argument.
SignalContext SignalContext::outermost(Address handler_return) const {
  const Address outer = context_->uc_mcontext.gregs[REG_RDX];
  if (outer != sp() + sizeof(Address) || *at_address<Address>(sp()) != handler_return) return *this;
  return SignalContext{at_address<void>(outer)}.outermost(handler_return);
}

void SignalContext::continue_at(Address pc) const {
  context_->uc_mcontext.gregs[REG_RIP] = static_cast<greg_t>(pc);
}

}  // namespace bromo
