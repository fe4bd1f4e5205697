// The registers of a thread that a signal interrupted. Each instruction set implements it.
#pragma once

#include <ucontext.h>

#include <vector>

#include "base/units.h"
#include "target/frame_stage.h"

namespace bromo {

class SignalContext {
 public:
  struct Register {
    const char* name;
    uint64_t value;
  };

  // How unwinding tables number the frame pointer.
  static const int kDwarfFramePointer;

  explicit SignalContext(void* context) : context_{static_cast<ucontext_t*>(context)} {}

  const ucontext_t* get() const { return context_; }
  Address pc() const;
  Address sp() const;
  Address fp() const;
  StackRegisters stack_registers() const;
  std::vector<Register> general_registers() const;

  // Signals that are pending together each interrupt the last one's handler before it begins. This
  // is where the first found the thread. `handler_return` is the return address of every handler.
  SignalContext outermost(Address handler_return) const;

  void continue_at(Address pc) const;

 private:
  ucontext_t* context_;
};

}  // namespace bromo
