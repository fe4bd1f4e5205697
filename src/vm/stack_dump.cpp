#include "vm/stack_dump.h"

#include <unwind.h>

#include "base/native_symbols.h"
#include "layout/frame_walker.h"
#include "runtime/stack_trace.h"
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

// The method of an interpreted frame, or null if the frame is not built yet.
const Method* plausible_method(Address fp) {
  const Method* method = TemplateFrame::at(fp).method;
  const bool is_metadata = address_of(method) - address_space.metadata_space < kMetadataSpaceBytes;
  const bool is_running_it =
      is_metadata && method->bytecode != nullptr &&
      address_of(method->holder.get()) - address_space.class_space < kClassSpaceBytes;
  return is_running_it ? method : nullptr;
}

std::string describe_frame(Address pc, Address fp) {
  std::string text = format("{:#014x}  {}", pc, describe_code_address(pc));
  const Code* code = generated_code_at(pc);
  if (code != nullptr && code->kind == CodeKind::kInterpreter) {
    if (const Method* method = plausible_method(fp)) text += " " + method->full_name();
  }
  return text;
}

std::string describe_activation(Method& method, Bci bci, const char* tier) {
  return format("at {} [{}, bci {}]", format_entry({&method, bci}), tier, bci);
}

// A frame that was stopped between its safepoints says only roughly where it is.
void dump_interrupted_frame(const Code& code, Address pc, Address fp, LineSink sink) {
  const bool is_template = code.kind == CodeKind::kInterpreter || code.kind == CodeKind::kBaseline;
  if (is_template && plausible_method(fp) != nullptr) {
    const TemplateFrame& frame = TemplateFrame::at(fp);
    const Bci bci = frame.bci() < frame.method->bytecode_length ? frame.bci() : 0;
    sink(describe_activation(*frame.method, bci, word_for(code.kind)) + " or soon after");
  } else {
    sink("in " + describe_code_address(pc));
  }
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
  if (pc != 0) unwinding.sink(describe_frame(pc, 0));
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
    sink(describe_frame(pc, fp));
    const FrameLink link = *at_address<FrameLink>(fp);
    // The launcher and the C library end the chain with whatever they keep in that register.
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

void dump_java_stack(Address pc, Address fp, LineSink sink) {
  const Thread* thread = Thread::current();
  if (thread == nullptr) return;
  FrameWalker frames{*thread};
  if (thread->anchor == 0) {
    // Generated code, or a leaf function that it has called.
    const auto pop_frame = [&] {
      pc = at_address<FrameLink>(fp)->return_pc;
      fp = at_address<FrameLink>(fp)->caller_fp;
    };
    const auto is_on_stack = [&] { return fp >= thread->stack_bottom && fp < thread->stack_top; };
    while (code_at(pc) == nullptr && is_on_stack()) pop_frame();
    if (!is_on_stack()) return;
    dump_interrupted_frame(*code_at(pc), pc, fp, sink);
    pop_frame();
    if (code_at(pc) == nullptr) return;
    frames = FrameWalker{fp, pc};
  }
  int count = 0;
  for (ActivationWalker walker{frames}; !walker.done(); walker.next()) {
    if (++count > kMaxJavaFrames) return sink("...");
    const Code* code = walker.frame().code;
    const char* tier = word_for(code == nullptr ? CodeKind::kNativeWrapper : code->kind);
    sink(describe_activation(walker.method(), walker.bci(), tier));
  }
}

}  // namespace bromo::vm

// tools/bromo.gdb calls these.

extern "C" [[gnu::used, gnu::retain]] void bromo_print_java_stack(bromo::Address pc,
                                                                  bromo::Address fp) {
  bromo::vm::dump_java_stack(pc, fp,
                             [](std::string_view line) { bromo::print(stderr, "{}\n", line); });
}

extern "C" [[gnu::used, gnu::retain]] void bromo_print_code_name(bromo::Address address) {
  bromo::print(stderr, "{}\n", bromo::vm::describe_code_address(address));
}
