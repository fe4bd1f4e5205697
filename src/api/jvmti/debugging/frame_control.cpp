#include "api/jvmti/debugging/frame_control.h"

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/hooks.h"
#include "api/jvmti/core/thread_flags.h"
#include "api/jvmti/core/thread_states.h"
#include "api/jvmti/debugging/execution_events.h"
#include "api/jvmti/debugging/locals.h"
#include "api/jvmti/debugging/suspension.h"
#include "api/jvmti/inspection/stacks.h"
#include "classfile/bytecode_stream.h"
#include "classfile/descriptor.h"
#include "heap/access.h"
#include "linker/resolution/member_names.h"
#include "linker/tables/library_members.h"
#include "runtime/frames/debugged_frames.h"
#include "runtime/monitors/monitors.h"
#include "threads/safepoint.h"
#include "threads/stubs.h"

namespace bromo::jvmti {
namespace {

using Kind = FrameAction::Kind;

ValueKind widened(ValueKind kind) {
  return kind != ValueKind::kVoid && size_log2(kind) < size_log2(ValueKind::kInt) ? ValueKind::kInt
                                                                                  : kind;
}

uint32_t argument_slots_of_call(const Method& caller, Bci call) {
  return stack_effect(caller.pool(), classfile::Instruction{caller.code().bytecode, call}).pops;
}

// --- The thread's part

std::optional<FrameAction> take_action(Thread& thread) {
  if (!has_frame_action(thread)) return {};
  return std::exchange(LockedState { thread.current_thread } -> action, {});
}

void leave_frame(Thread& thread, const Frame& frame, const HeldValue& result) {
  const TemplateFrame& header = frame.header();
  if (header.lock_mark != TemplateFrame::kNoLocks)
    runtime::release_locks_above(thread, header.lock_mark / sizeof(LockEntry));
  const bool is_reference = header.method->result_kind == ValueKind::kReference;
  thread.resumption = {.sp = frame.fp,
                       .fp = frame.fp,
                       .pc = stubs.resume_returning[is_reference ? 1 : 0],
                       .value = result.bits()};
}

// The call starts again with the arguments as the method has left them.
std::vector<HeldValue> take_arguments(Thread& thread, const Frame& frame, uint32_t count) {
  const std::vector<ValueKind> kinds = argument_kinds(*frame.header().method);
  std::vector<HeldValue> arguments;
  for (uint32_t slot = 0; slot < count; ++slot) {
    arguments.emplace_back(
        value_of_bits(thread, kinds[slot] == ValueKind::kReference ? kinds[slot] : ValueKind::kLong,
                      frame.slot(slot)));
  }
  return arguments;
}

// The frame returns nothing in particular, and the one below it then backs up to the call.
void pop_frame_now(Thread& thread, const Frame& frame, const FrameAction& pop) {
  ActivationWalker caller{thread};
  caller.next();
  const Bci call = caller.bci();
  FrameAction repeat{
      Kind::kRepeatCall, pop.height - 1, call,
      take_arguments(thread, frame,
                     argument_slots_of_call(caller.method(), call) - pop.values.size())};
  for (const HeldValue& member_name : pop.values) repeat.values.emplace_back(member_name.object());
  LockedState { thread.current_thread } -> action = std::move(repeat);
  forget_frame_pops(thread, ActivationWalker{thread});
  leave_frame(thread, frame, {});
}

void repeat_call(Thread& thread, const Frame& frame, const FrameAction& action) {
  TemplateFrame& header = frame.header();
  header.position = header.method->bytecode.bits() + action.call;
  header.resume_depth = runtime::operand_depth(frame);
  ToolState::of(thread).repeats_call = (thread.traced_events & kTraceInstructions) != 0;
  // The runtime's own frames lie where the arguments go.
  std::vector<uint64_t>& image = ToolState::of(thread).operands;
  image.clear();
  for (const HeldValue& argument : action.values) image.insert(image.begin(), argument.bits());
  thread.resumption = {
      .sp = TemplateFrame::stack_pointer(frame.fp, header.method->max_locals + header.resume_depth),
      .fp = frame.fp,
      .pc = stubs.resume_at_instruction,
      .image = image.data(),
      .image_bytes = image.size() * kSlotBytes};
}

// --- The agent's part

// `plan` checks the newest activation, and may fill in the action.
jvmtiError request_action(Thread& self, Handle target, Kind kind,
                          FunctionRef<jvmtiError(const ActivationWalker&, FrameAction&)> plan) {
  const WorldStop stop{self, "pop a frame"};
  if (!is_alive(target.peek())) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (!is_current_or_suspended(self, target.peek())) return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  Thread* executor = executor_of(target.peek());
  if (executor == nullptr) return JVMTI_ERROR_OPAQUE_FRAME;
  const ActivationWalker top{*executor};
  if (top.done()) return JVMTI_ERROR_NO_MORE_FRAMES;
  if (top.method().is_native()) return JVMTI_ERROR_OPAQUE_FRAME;

  FrameAction action{kind, stack_height(*executor)};
  if (const jvmtiError error = plan(top, action)) return error;
  {
    const LockedState state{target.peek(), LockedState::kCreate};
    if (state->action) return JVMTI_ERROR_OPAQUE_FRAME;
    state->action = std::move(action);
  }
  update_thread(self, *executor);
  return JVMTI_ERROR_NONE;
}

// How many more argument slots the caller passed than the method has received: 1 if a method
// handle's last step has swallowed its MemberName. Nullopt unless an invoke instruction led
// straight to the method.
std::optional<int32_t> lost_arguments(const ActivationWalker& callee) {
  ActivationWalker caller = callee;
  caller.next();
  if (caller.done() || caller.method().is_native() ||
      !is_invoke(classfile::Opcode{caller.method().bytecode.get()[caller.bci()]}))
    return {};
  const Address fp = caller.frame().fp;
  if (fp != callee.frame().fp && fp != at_address<FrameLink>(callee.frame().fp)->caller_fp)
    return {};
  return static_cast<int32_t>(argument_slots_of_call(caller.method(), caller.bci())) -
         callee.method().argument_slots;
}

// Returns null unless a method handle has called the newest method.
Throws<Handle> remake_member_name(Thread& self, Handle target) {
  Method* method = nullptr;
  with_activation(self, target, 0, [&](const ThreadRecord&, const ActivationWalker& top) {
    if (lost_arguments(top) == 1) method = &top.method().original();
    return JVMTI_ERROR_NONE;
  });
  if (method == nullptr) return Handle{};
  heap::mirror_of(self, *method->holder);  // The handle keeps the class loaded.
  const auto member_name = library::member_name_class.allocate(self);
  if (member_name) linker::init_member_name(member_name->peek(), *method);
  return member_name;
}

jvmtiError pop_frame(Call& call, NamedThread target) {
  const auto member_name = remake_member_name(call.thread(), target);
  if (!member_name) return JVMTI_ERROR_OUT_OF_MEMORY;
  return request_action(
      call.thread(), target, Kind::kPop, [&](const ActivationWalker& top, FrameAction& action) {
        if (action.height == 1) return JVMTI_ERROR_NO_MORE_FRAMES;
        if (!member_name->is_null()) action.values.emplace_back(member_name->peek());
        const std::optional<int32_t> lost = lost_arguments(top);
        return lost && *lost <= std::ssize(action.values) && has_all_arguments(top)
                   ? JVMTI_ERROR_NONE
                   : JVMTI_ERROR_OPAQUE_FRAME;
      });
}

jvmtiError force_return(Call& call, JavaThread target, JavaValue value) {
  return request_action(call.thread(), target, Kind::kReturn,
                        [&](const ActivationWalker& top, FrameAction& action) {
                          const Method& method = top.method();
                          if (widened(method.result_kind) != value.kind())
                            return JVMTI_ERROR_TYPE_MISMATCH;
                          if (value.kind() != ValueKind::kReference) {
                            const bool is_boolean = method.result_kind == ValueKind::kBoolean;
                            action.values.emplace_back(JavaValue::from_bits(
                                method.result_kind, is_boolean ? value.bits() & 1 : value.bits()));
                            return JVMTI_ERROR_NONE;
                          }
                          action.values.emplace_back(value);
                          return fits_type(value.as_handle().peek(), *method.holder,
                                           classfile::result_descriptor(method.descriptor->text()))
                                     ? JVMTI_ERROR_NONE
                                     : JVMTI_ERROR_TYPE_MISMATCH;
                        });
}

template <typename Value>
jvmtiError force_return_of(Call& call, JavaThread target, Value value) {
  return force_return(call, target, value);
}

jvmtiError force_void_return(Call& call, JavaThread target) {
  return force_return(call, target, {});
}

// Runs `change` on the environment's requests.
jvmtiError change_frame_pops(Call& call, JavaThread target,
                             FunctionRef<jvmtiError(std::vector<int32_t>&)> change) {
  Thread& self = call.thread();
  const WorldStop stop{self, "frame pop"};
  if (!is_alive(target.peek())) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (!is_current_or_suspended(self, target.peek())) return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  const jvmtiError error = change(
      LockedState { target.peek(), LockedState::kCreate } -> subscription(call.env).frame_pops);
  update_java_thread(self, target);
  return error;
}

jvmtiError notify_frame_pop(Call& call, JavaThread target, jint depth) {
  int32_t height = 0;
  const jvmtiError error = with_activation(
      call.thread(), target, depth, [&](const ThreadRecord&, const ActivationWalker& activation) {
        height = height_of(activation);
        if (!is_current_or_suspended(call.thread(), target.peek()))
          return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
        return activation.method().is_native() ? JVMTI_ERROR_OPAQUE_FRAME : JVMTI_ERROR_NONE;
      });
  if (error != JVMTI_ERROR_NONE) return error;
  return change_frame_pops(call, target, [&](std::vector<int32_t>& heights) {
    if (std::ranges::count(heights, height) != 0) return JVMTI_ERROR_DUPLICATE;
    heights.push_back(height);
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError clear_frame_pops(Call& call, JavaThread target) {
  return change_frame_pops(call, target, [](std::vector<int32_t>& heights) {
    heights.clear();
    return JVMTI_ERROR_NONE;
  });
}

}  // namespace

bool has_frame_action(Thread& thread) {
  if ((thread.traced_events & kTraceInstructions) == 0) return false;
  const LockedState state{thread.current_thread};
  return state && state->action && state->action->height == stack_height(thread);
}

bool carry_out_frame_action(Thread& thread, bool has_posted_exit) {
  const std::optional<FrameAction> action = take_action(thread);
  if (!action) return false;
  thread.pending_exception = {};
  ToolState::of(thread).last_step = 0;  // Wherever the thread goes on, that is a step.
  const Frame frame = FrameWalker{thread}.frame();
  if (action->kind == Kind::kPop) {
    pop_frame_now(thread, frame, *action);
    return true;
  }
  if (action->kind == Kind::kReturn && !has_posted_exit)
    post_exit(thread, action->values[0].get(thread), false);
  update_thread(thread, thread);
  if (action->kind == Kind::kReturn) {
    leave_frame(thread, frame, action->values[0]);
  } else {
    repeat_call(thread, frame, *action);
  }
  return true;
}

void forget_frame_pops(Thread& thread, const ActivationWalker& oldest) {
  if (!has_per_thread_requests()) return;
  const LockedState state{thread.current_thread};
  if (!state) return;
  for (Subscription& each : state->subscriptions) {
    if (each.frame_pops.empty()) continue;
    std::erase_if(each.frame_pops,
                  [lowest = height_of(oldest)](int32_t height) { return height >= lowest; });
  }
}

// A virtual thread, which is not observed while it yields, keeps its frames. The frames of any
// other continuation may go on at another height, or on another thread.
void on_continuation_yielding(Thread& thread) {
  if ((thread.traced_events & kTraceReturns) == 0) return;
  ActivationWalker entry{thread};
  while (!entry.done() && !entry.frame().enters_continuation()) entry.next();
  if (!entry.done()) forget_frame_pops(thread, entry);
}

void add_frame_control_functions(FunctionTable& table) {
  constexpr During kLive = During::kLive;
  offer<pop_frame, kLive, Can::kPopFrame>(table.PopFrame);
  offer<force_return_of<Handle>, kLive, Can::kForceReturn>(table.ForceEarlyReturnObject);
  offer<force_return_of<jint>, kLive, Can::kForceReturn>(table.ForceEarlyReturnInt);
  offer<force_return_of<jlong>, kLive, Can::kForceReturn>(table.ForceEarlyReturnLong);
  offer<force_return_of<jfloat>, kLive, Can::kForceReturn>(table.ForceEarlyReturnFloat);
  offer<force_return_of<jdouble>, kLive, Can::kForceReturn>(table.ForceEarlyReturnDouble);
  offer<force_void_return, kLive, Can::kForceReturn>(table.ForceEarlyReturnVoid);
  offer<notify_frame_pop, kLive, Can::kSeeFramePops>(table.NotifyFramePop);
  offer<clear_frame_pops, kLive, Can::kSeeFramePops>(table.ClearAllFramePops);
}

}  // namespace bromo::jvmti
