#include "api/jvmti/debugging/execution_events.h"

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/events.h"
#include "api/jvmti/core/hooks.h"
#include "api/jvmti/core/thread_flags.h"
#include "api/jvmti/core/thread_states.h"
#include "api/jvmti/debugging/frame_control.h"
#include "api/jvmti/debugging/probes.h"
#include "api/jvmti/inspection/stacks.h"
#include "baseline/baseline.h"
#include "classfile/bytecode_stream.h"
#include "heap/access.h"
#include "heap/identity_hash.h"
#include "linker/resolution/resolution.h"
#include "threads/stubs.h"

namespace bromo::jvmti {
namespace {

using classfile::Opcode;
using Callbacks = jvmtiEventCallbacks;

Opcode opcode_at(const Method& method, Bci bci) { return Opcode{method.bytecode.get()[bci]}; }

// Steps through the class loaders and initialisers that linking an instruction runs would only
// confuse.
bool is_linking(const Thread& thread) {
  bool is_below_entry = false;
  for (FrameWalker frames{thread}; !frames.done(); frames.next()) {
    const Frame& frame = frames.frame();
    if (is_below_entry && frame.kind == FrameKind::kTemplate && !frame.header().is_calling()) {
      const Opcode opcode = opcode_at(*frame.header().method, frame.header().bci());
      if (is_field_access(opcode) || is_invoke(opcode)) return true;
    }
    is_below_entry = frame.kind == FrameKind::kEntry;
  }
  return false;
}

// The interpreter's stack pointer is the top of the operand stack.
const uint64_t* top_operand(const Thread& thread) {
  return at_address<uint64_t>(thread.anchor + sizeof(FrameLink));
}

void post_catch(Thread& thread, Method& method, Bci bci) {
  ToolState::of(thread).has_caught = false;
  update_thread(thread, thread);
  const JavaValue exception = value_of_bits(thread, ValueKind::kReference, *top_operand(thread));
  post(thread, &Callbacks::ExceptionCatch, method_id(method), jlocation{bci},
       exception.as_handle());
}

// A debugger that has popped a frame waits for a step, wherever that was.
bool is_stepped(Thread& thread) {
  const bool follows_pop = std::exchange(ToolState::of(thread).repeats_call, false);
  bool has_listener = false;
  for_each_listener(thread, &Callbacks::SingleStep,
                    [&](Environment&, auto) { has_listener = true; });
  return has_listener && (follows_pop || !is_linking(thread));
}

// A step is an arrival at a new location. So, as on HotSpot, the returns of a recursion make a
// single step.
void post_step(Thread& thread, Method& method, Bci bci) {
  const Address instruction = address_of(&method.bytecode.get()[bci]);
  if (std::exchange(ToolState::of(thread).last_step, instruction) != instruction)
    post(thread, &Callbacks::SingleStep, method_id(method), jlocation{bci});
}

// Whether the environment asked to hear of the frame at that height. The request is used up.
bool take_frame_pop(Thread& thread, const Environment& env, int32_t height) {
  const LockedState state{thread.current_thread};
  return state && std::erase(state->subscription(env).frame_pops, height) != 0;
}

void post_frame_pop(Thread& thread, Method& method, bool is_by_exception) {
  const int32_t height = stack_height(thread);
  bool had_request = false;
  for_each_environment([&](Environment& env) {
    if (!take_frame_pop(thread, env, height)) return;
    had_request = true;
    post_if(
        thread, &Callbacks::FramePop, [&](const Environment& each) { return &each == &env; },
        method_id(method), jboolean{is_by_exception});
  });
  if (had_request) update_thread(thread, thread);
}

struct CatchSite {
  jmethodID method = nullptr;
  jlocation location = 0;
};

CatchSite find_catch_site(Thread& thread, Handle exception) {
  for (ActivationWalker each{thread}; !each.done(); each.next()) {
    Method& method = each.method();
    if (method.is_native()) continue;
    for (const classfile::ExceptionHandler entry : method.code().handlers) {
      if (!entry.covers(each.bci())) continue;
      if (entry.catch_type == 0) return {method_id(method), entry.handler};
      const auto type = linker::resolve_class(thread, *method.version, entry.catch_type);
      thread.pending_exception = {};
      if (type && heap::is_instance(exception, **type)) return {method_id(method), entry.handler};
    }
  }
  return {};
}

// The runtime throws an exception anew when it has left a native method, when its frame has been
// deoptimized, and at each frame of an observed thread.
bool is_new_throw(Thread& thread, const ActivationWalker& top, Handle exception) {
  ToolState& own = ToolState::of(thread);
  const int32_t hash = heap::identity_hash(exception.peek());
  const bool is_same = std::exchange(own.thrown_hash, hash) == hash;
  const bool will_deoptimize = top.frame().kind == FrameKind::kOptimized;
  const bool was_deoptimized =
      std::exchange(own.thrown_in_optimized, will_deoptimize) && !will_deoptimize;
  return !is_same || (!was_deoptimized && !top.method().is_native() &&
                      opcode_at(top.method(), top.bci()) == Opcode::kAthrow);
}

}  // namespace

jvalue to_jvalue(JavaValue value) { return std::bit_cast<jvalue>(value.bits()); }

JavaValue value_of_bits(Thread& thread, ValueKind kind, uint64_t bits) {
  if (kind != ValueKind::kReference) return JavaValue::from_bits(kind, bits);
  return thread.handle(Ref::from_bits(static_cast<uint32_t>(bits)));
}

void post_exit(Thread& thread, JavaValue result, bool is_by_exception) {
  Method& method = ActivationWalker{thread}.method();
  post(thread, &Callbacks::MethodExit, method_id(method), jboolean{is_by_exception},
       to_jvalue(result));
  if ((thread.traced_events & kTraceReturns) != 0) post_frame_pop(thread, method, is_by_exception);
}

Address on_instruction(Thread& thread) {
  if (carry_out_frame_action(thread)) return stubs.resume;
  const TemplateFrame& header = FrameWalker{thread}.frame().header();
  Method& method = *header.method;
  const Bci bci = header.bci();

  // If the exit has been posted, the baseline code that the frame has just left has seen this
  // instruction.
  if (std::exchange(ToolState::of(thread).has_posted_exit, false)) return 0;
  // Stepping that begins in the handler's event begins after this instruction.
  const bool steps = is_stepped(thread);
  if (ToolState::of(thread).has_caught) post_catch(thread, method, bci);
  if (steps) post_step(thread, method, bci);
  if (!has_frame_action(thread)) post_probes(thread, method, bci, top_operand(thread));
  if (carry_out_frame_action(thread)) return stubs.resume;
  thread.handle_tool_requests_or_throw();
  if (thread.has_exception() || !is_return(opcode_at(method, bci))) return 0;

  const ValueKind kind = method.result_kind;
  post_exit(thread, value_of_bits(thread, kind, top_operand(thread)[slot_count(kind) == 2 ? 1 : 0]),
            false);
  return carry_out_frame_action(thread, true) ? stubs.resume : 0;
}

void on_method_entered(Thread& thread) {
  post(thread, &Callbacks::MethodEntry, method_id(ActivationWalker{thread}.method()));
}

void on_method_returning(Thread& thread, uint64_t result) {
  if (!is_wanted(JVMTI_EVENT_METHOD_EXIT) && (thread.traced_events & kTraceReturns) == 0) return;
  const ValueKind kind = ActivationWalker{thread}.method().result_kind;
  if (kind == ValueKind::kReference && result != 0) result = at_address<Ref>(result)->bits();
  post_exit(thread, value_of_bits(thread, kind, result), false);
  const Frame frame = FrameWalker{thread}.frame();
  const bool will_repeat =
      frame.kind == FrameKind::kTemplate && !baseline::is_compiled(frame) &&
      (thread.traced_events & (kTraceCalls | kTraceReturns | kTraceInstructions)) != 0;
  ToolState::of(thread).has_posted_exit = will_repeat && !has_frame_action(thread);
}

void on_exception_thrown(Thread& thread, Handle exception) {
  const ActivationWalker top{thread};
  if (top.done() || !is_new_throw(thread, top, exception)) return;
  std::optional<CatchSite> site;
  for_each_listener(thread, &Callbacks::Exception, [&](Environment& env, auto callback) {
    if (!site) site = find_catch_site(thread, exception);
    call_agent(thread, callback, &env, jni::env_of(thread), Handle{&thread.current_thread},
               method_id(top.method()), location_of(top), exception, site->method, site->location);
  });
  // What the callbacks threw and caught does not count.
  is_new_throw(thread, top, exception);
}

const Resumption* on_exception_in_frame(Thread& thread, Handle exception, bool is_caught) {
  if (carry_out_frame_action(thread)) return &thread.resumption;
  if (!is_caught) {
    post_exit(thread, {}, true);
    ToolState::of(thread).thrown_hash = heap::identity_hash(exception.peek());
    return carry_out_frame_action(thread, true) ? &thread.resumption : nullptr;
  }
  if ((thread.traced_events & kTraceCatches) != 0) {
    ToolState::of(thread).has_caught = true;
    thread.traced_events |= kTraceInstructions;
  }
  return nullptr;
}

void on_exception_leaving_native(Thread& thread) { post_exit(thread, {}, true); }

void on_out_of_memory(Thread& thread, std::string_view message) {
  const bool is_of_threads = message.find("native thread") != std::string_view::npos;
  const jint flags = JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR |
                     (is_of_threads ? JVMTI_RESOURCE_EXHAUSTED_THREADS : 0) |
                     (message == "Java heap space" ? JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP : 0);
  const std::string description{message};
  for_each_listener(thread, &Callbacks::ResourceExhausted, [&](Environment& env, auto callback) {
    const NonReentrantEventScope once{thread, JVMTI_EVENT_RESOURCE_EXHAUSTED};
    call_agent(thread, callback, &env, jni::env_of(thread), flags, nullptr, description.c_str());
  });
}

}  // namespace bromo::jvmti
