#include "api/jvmti/heap/allocation_events.h"

#include <cmath>

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/events.h"
#include "api/jvmti/core/hooks.h"
#include "api/jvmti/core/tags.h"
#include "api/jvmti/core/thread_flags.h"
#include "api/jvmti/core/thread_states.h"
#include "base/options/stress.h"
#include "classfile/bytecode_stream.h"
#include "heap/access.h"
#include "layout/frames/frame_walker.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

using Callbacks = jvmtiEventCallbacks;

constinit StressTrigger random_bits{1};

// The interval is exponentially distributed, so that no pattern of allocation can fall in step with
// it.
uint64_t draw_interval() {
  const double uniform =
      std::ldexp(static_cast<double>((random_bits.next_random() >> 11) + 1), -53);
  return static_cast<uint64_t>(-std::log(uniform) * heap_sampling_interval);
}

bool is_sampled(Thread& thread, ToolState& own) {
  if (own.next_sample == 0) own.next_sample = thread.allocated_bytes + draw_interval();
  if (thread.allocated_bytes < own.next_sample) return false;
  // Counting on from the last threshold keeps the rate true, though TLABs overshoot it.
  own.next_sample = std::max(own.next_sample + draw_interval(), thread.allocated_bytes + 1);
  return true;
}

// Only native methods' allocations count: an agent can see what bytecodes allocate by instrumenting
// them. Optimized code inlines two such methods, `clone` and `newArray`.
bool is_in_native_method(const Thread& thread) {
  const FrameWalker frames{thread};
  if (frames.done() || frames.frame().kind == FrameKind::kNative) return true;
  if (frames.frame().kind != FrameKind::kOptimized) return false;
  const ActivationWalker top{frames};
  if (top.method().is_native()) return true;
  const classfile::Instruction instruction{top.method().code().bytecode, top.bci()};
  if (!is_invoke(instruction.opcode()) || instruction.opcode() == classfile::Opcode::kInvokedynamic)
    return false;
  const std::string_view callee = top.method().pool().member_ref(instruction.pool_index()).name;
  return callee == "clone" || callee == "newArray";
}

jvmtiError set_interval(Call& call, jint bytes) {
  if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  reconfigure(call.thread_if_any(), [&] {
    heap_sampling_interval = bytes;
    for (Thread* each = first_thread(); each != nullptr; each = each->next) {
      if (each->tool_state != nullptr) each->tool_state->next_sample = 0;
    }
  });
  return JVMTI_ERROR_NONE;
}

}  // namespace

void on_object_allocated(const NoSafepoint& scope, Ref object, size_t /*bytes*/) {
  Thread& thread = scope.thread();
  if (thread.current_thread.is_null()) return;
  ToolState& own = ToolState::of(thread);
  const auto note = [&](jvmtiEvent event) {
    if ((own.in_callbacks & bit(event)) != 0) return;
    own.allocations.emplace_back(event, HeldValue{object});
    post_tool_request(thread);
  };
  if (is_wanted(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC) && is_sampled(thread, own))
    note(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC);
  if (is_wanted(JVMTI_EVENT_VM_OBJECT_ALLOC) && is_in_native_method(thread))
    note(JVMTI_EVENT_VM_OBJECT_ALLOC);
}

void post_allocations(Thread& thread) {
  for (const auto& [event, held] : std::exchange(ToolState::of(thread).allocations, {})) {
    const HandleScope handles{thread};
    const Handle object = thread.handle(held.object());
    const auto slot = event == JVMTI_EVENT_VM_OBJECT_ALLOC ? &Callbacks::VMObjectAlloc
                                                           : &Callbacks::SampledObjectAlloc;
    for_each_listener(thread, slot, [&](Environment& env, auto callback) {
      const NonReentrantEventScope once{thread, event};
      call_agent(thread, callback, &env, jni::env_of(thread), Handle{&thread.current_thread},
                 object, heap::mirror_of(thread, heap::type_of(object)),
                 reported_size(object.peek()));
    });
  }
}

void add_sampling_functions(FunctionTable& table) {
  offer<set_interval, During::kOnLoadOrLive, Can::kSampleAllocations>(
      table.SetHeapSamplingInterval);
}

}  // namespace bromo::jvmti
