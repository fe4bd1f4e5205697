#include "runtime/frames/debugged_frames.h"

#include "classfile/analysis/control_flow.h"
#include "classfile/bytecode_stream.h"
#include "runtime/entry_points.h"
#include "threads/stubs.h"
#include "threads/tool_hooks.h"

namespace bromo::runtime {

bool must_interpret(Thread& thread, const Method& method) {
  return method.probes != nullptr || (thread.traced_events != 0 && tool_hooks.holds_frame(thread));
}

uint32_t operand_depth(const Frame& frame) {
  Arena arena;
  const TemplateFrame& header = frame.header();
  return classfile::ControlFlow{arena, header.method->body()}.stack_depth_at(header.bci());
}

// Baseline code has every slot in memory wherever it can be stopped. Its runtime calls can be
// repeated, except for monitorenter.
void move_to_interpreter(const Frame& frame, FrameLink& callee_link) {
  TemplateFrame& header = frame.header();
  const classfile::Instruction instruction{header.method->code().bytecode, header.bci()};
  const auto [pops, pushes] = stack_effect(header.method->pool(), instruction);
  header.resume_depth = operand_depth(frame);
  if (header.is_calling()) {
    header.resume_depth -= pops;
    callee_link.return_pc = stubs.resume_after_call[pushes];
  } else if (instruction.opcode() == classfile::Opcode::kMonitorenter) {
    header.resume_depth -= pops;
    callee_link.return_pc = stubs.resume_after_monitor_enter;
  } else {
    callee_link.return_pc = stubs.resume_at_instruction;
  }
}

Address observe_instruction(Thread* thread) {
  const HandleScope scope{*thread};
  return tool_hooks.instruction(*thread);
}

void method_entered(Thread* thread) {
  const HandleScope scope{*thread};
  tool_hooks.method_entered(*thread);
}

void method_returning(Thread* thread, uint64_t result) {
  const HandleScope scope{*thread};
  tool_hooks.method_returning(*thread, result);
}

}  // namespace bromo::runtime
