#include "vm/signals/stack_dump.h"

#include <unwind.h>

#include "base/os/native_symbols.h"
#include "layout/frames/cautious_walker.h"
#include "target/signal_context.h"
#include "threads/thread.h"

namespace bromo::vm {
namespace {

constexpr int kMaxMachineFrames = 48;
constexpr int kMaxJavaFrames = 100;

const char* word_for(CodeKind kind) {
  switch (kind) {
    case CodeKind::kStub:
    case CodeKind::kEntry: return "stub";
    case CodeKind::kInterpreter: return "interpreted";
    case CodeKind::kBaseline: return "baseline";
    case CodeKind::kNativeWrapper: return "native";
    case CodeKind::kOptimized: return "optimized";
  }
  return "unknown";
}

std::string describe_frame(Address pc) {
  return format("{:#014x}  {}", pc, describe_code_address(pc));
}

struct Unwinding {
  Address first_pc;
  LineSink sink;
  int frames = 0;
};

_Unwind_Reason_Code visit_native_frame(_Unwind_Context* context, void* argument) {
  auto& unwinding = *static_cast<Unwinding*>(argument);
  const Address pc = _Unwind_GetIP(context);
  if (unwinding.frames == 0 && unwinding.first_pc != 0 && pc != unwinding.first_pc) {
    return _URC_NO_REASON;
  }
  if (generated_code_at(pc) != nullptr) {
    dump_machine_stack(pc, _Unwind_GetGR(context, SignalContext::kDwarfFramePointer),
                       unwinding.sink);
    return _URC_END_OF_STACK;
  }
  if (pc != 0) unwinding.sink(describe_frame(pc));
  return ++unwinding.frames < kMaxMachineFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

const Code* generated_code_at(Address address) {
  return address_space.code_space == 0 ? nullptr : code_at(address);
}

std::string describe_code_address(Address address) {
  const Code* code = generated_code_at(address);
  if (code == nullptr) return describe_native_address(address);
  return format("[{}] {}+{:#x}", word_for(code->kind), code->display_name(),
                address - code->start());
}

void dump_machine_stack(Address pc, Address fp, LineSink sink) {
  for (int frames = 0; frames < kMaxMachineFrames; ++frames) {
    sink(describe_frame(pc));
    const FrameLink link = *at_address<FrameLink>(fp);
    // The launcher and the C library end the chain with whatever they keep in the frame pointer
    // register.
    if (link.caller_fp <= fp || link.caller_fp - fp > kGiB) return;
    pc = link.return_pc;
    fp = link.caller_fp;
  }
  sink("...");
}

void dump_unwound_stack(Address first_pc, LineSink sink) {
  Unwinding unwinding{first_pc, sink};
  _Unwind_Backtrace(visit_native_frame, &unwinding);
}

void dump_java_stack(const StackRegisters& registers, LineSink sink) {
  const Thread* thread = Thread::current();
  if (thread == nullptr) return;
  CautiousWalker walker{{thread->stack_bottom, thread->stack_top}, thread->anchor, &registers};
  int count = 0;
  const auto as_it_is = [](Ref reference) { return reference; };
  walker.for_each_activation(as_it_is, [&](const Activation& activation) {
    sink(format("at {} [{}, bci {}]{}", format_entry(activation.place), word_for(activation.tier),
                activation.place.bci, activation.frame == nullptr ? " or near" : ""));
    return ++count < kMaxJavaFrames;
  });
  if (count == kMaxJavaFrames) sink("...");
  if (walker.is_broken()) sink("(the older frames cannot be found)");
}

}  // namespace bromo::vm

// tools/bromo.gdb calls these functions.

extern "C" [[gnu::used, gnu::retain]] void bromo_print_java_stack(bromo::Address pc,
                                                                  bromo::Address sp,
                                                                  bromo::Address fp) {
  bromo::vm::dump_java_stack({pc, sp, fp},
                             [](std::string_view line) { bromo::print(stderr, "{}\n", line); });
}

extern "C" [[gnu::used, gnu::retain]] void bromo_print_code_name(bromo::Address address) {
  bromo::print(stderr, "{}\n", bromo::vm::describe_code_address(address));
}
