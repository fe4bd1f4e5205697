// The entry points that work on the current instruction of a template frame.
#include "classfile/bytecode_stream.h"
#include "heap/allocation.h"
#include "layout/frames/frame_walker.h"
#include "layout/metadata/profile.h"
#include "linker/loading/loading.h"
#include "linker/resolution/linking.h"
#include "linker/resolution/resolution.h"
#include "linker/tables/well_known.h"
#include "runtime/entry_points.h"
#include "runtime/frames/debugged_frames.h"
#include "runtime/hooks.h"
#include "runtime/monitors/monitors.h"
#include "runtime/objects/multi_array.h"
#include "threads/tool_hooks.h"

namespace bromo::runtime {
namespace {

using classfile::Opcode;

// The frame that called the runtime.
class Caller {
 public:
  explicit Caller(Thread& thread)
      : thread_{thread}, handles_{thread}, fp_{at_address<FrameLink>(thread.anchor)->caller_fp} {}

  TemplateFrame& header() const { return TemplateFrame::at(fp_); }
  Method& method() const { return *header().method; }
  classfile::Instruction instruction() const {
    return {{method().bytecode.get(), method().bytecode_length}, header().bci()};
  }
  Throws<Class*> named_class() const {
    return linker::resolve_class(thread_, *method().version, instruction().pool_index());
  }

 private:
  Thread& thread_;
  HandleScope handles_;
  Address fp_;
};

// Asks the tiering policy where to go on, unless a tool needs the frame in the interpreter.
Address tier_up(Thread& thread, Method& method, FunctionRef<Address()> policy) {
  constexpr int32_t kPause = 1000;
  thread.handle_tool_requests();
  if (!must_interpret(thread, method)) {
    const Address target = policy();
    return must_interpret(thread, method) ? 0 : target;
  }
  for (int32_t* countdown : {&method.call_countdown, &method.loop_countdown}) {
    if (*countdown < 0) *countdown = kPause;
  }
  if (Profile* profile = method.profile) fetch_add(profile->calls_granted, kPause);
  return 0;
}

// Returns the result of a resolution, after serving tools: the thread may have been suspended
// meanwhile.
template <typename T>
T* resolved(Thread* thread, Throws<T*> outcome) {
  thread->handle_tool_requests();
  return outcome.value_or_default();
}

RefBits allocate_instance_operand(Thread* thread, const Caller& caller) {
  const auto type = caller.named_class();
  if (!type) return 0;
  if (type->is_abstract() || type->is_interface() || type->is_array()) {
    static_cast<void>(thread->raise(Error::kInstantiation, "{}", type->external_name()));
    return 0;
  }
  if (*type == linker::well_known.mirror) {
    static_cast<void>(thread->raise(Error::kIllegalAccess, "{}", type->external_name()));
    return 0;
  }
  return linker::initialize_class(*thread, **type) ? allocate_instance(thread, *type) : 0;
}

RefBits allocate_array_operand(Thread* thread, const Caller& caller) {
  const auto* last_length = at_address<uint64_t>(thread->anchor + sizeof(FrameLink));
  const classfile::Instruction instruction = caller.instruction();
  const auto length = static_cast<int32_t>(*last_length);
  if (instruction.opcode() == Opcode::kNewarray) {
    return allocate_array(thread, &linker::primitive_array_class(instruction.element_kind()),
                          length);
  }
  const auto named = caller.named_class();
  if (!named) return 0;
  if (instruction.opcode() == Opcode::kAnewarray) {
    const auto type = linker::array_class_of(*thread, **named);
    return type ? allocate_array(thread, *type, length) : 0;
  }
  std::vector<int32_t> lengths(instruction.dimensions());
  for (size_t i = 0; i < lengths.size(); ++i) {
    lengths[i] = static_cast<int32_t>(last_length[lengths.size() - 1 - i]);
  }
  return new_multi_array(*thread, **named, lengths).value_or_default().peek().bits();
}

}  // namespace

Link<Class> resolve_class_operand(Thread* thread) {
  return resolved(thread, Caller{*thread}.named_class());
}

Link<const ResolvedField> resolve_field_operand(Thread* thread) {
  const Caller caller{*thread};
  const classfile::Instruction instruction = caller.instruction();
  return resolved(thread, linker::resolve_field(*thread, caller.method(), instruction.opcode(),
                                                instruction.pool_index()));
}

Link<const ResolvedCall> resolve_call_operand(Thread* thread) {
  const Caller caller{*thread};
  const uint8_t* instruction = caller.method().bytecode.get() + caller.header().bci();
  return resolved(thread, linker::resolve_call(*thread, caller.method(), instruction));
}

uint64_t load_constant_operand(Thread* thread) {
  const Caller caller{*thread};
  const JavaValue value =
      linker::load_constant(*thread, *caller.method().version, caller.instruction().pool_index())
          .value_or_default();
  return value.kind() == ValueKind::kReference ? value.as_handle().peek().bits() : value.bits();
}

RefBits allocate_operand(Thread* thread) {
  const Caller caller{*thread};
  return caller.instruction().opcode() == Opcode::kNew ? allocate_instance_operand(thread, caller)
                                                       : allocate_array_operand(thread, caller);
}

Address method_is_hot(Thread* thread) {
  const Caller caller{*thread};
  return tier_up(*thread, caller.method(),
                 [&] { return runtime_hooks.method_is_hot(*thread, caller.method()); });
}

Address loop_is_hot(Thread* thread) {
  const Caller caller{*thread};
  return tier_up(*thread, caller.method(), [&] {
    return runtime_hooks.loop_is_hot(*thread, caller.method(), caller.header().bci());
  });
}

void unlock_at_return(Thread* thread) {
  const Caller caller{*thread};
  const uint32_t mark = std::exchange(caller.header().lock_mark, TemplateFrame::kNoLocks);
  if (mark == TemplateFrame::kNoLocks) return;
  const size_t depth = mark / sizeof(LockEntry);
  const bool is_balanced =
      thread->lock_depth() == depth + (caller.method().is_synchronized() ? 1 : 0);
  release_locks_above(*thread, depth);
  if (!is_balanced) static_cast<void>(thread->raise(Error::kIllegalMonitorState));
}

}  // namespace bromo::runtime
