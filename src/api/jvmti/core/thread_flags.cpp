#include "api/jvmti/core/thread_flags.h"

#include "api/jvmti/core/events.h"
#include "api/jvmti/core/hooks.h"
#include "api/jvmti/core/interpreting.h"
#include "api/jvmti/core/thread_states.h"
#include "baseline/baseline.h"

namespace bromo::jvmti {
namespace {

struct Demands {
  EventSet own_events = 0;
  std::vector<int32_t> frame_pops;
  bool has_action = false;
  bool has_exception = false;
};

Demands demands_on(Ref java_thread) {
  Demands demands;
  if (!has_per_thread_requests()) return demands;
  const LockedState state{java_thread};
  if (!state) return demands;
  for (const Subscription& each : state->subscriptions) {
    demands.own_events |= each.events & deliverable_events(*each.env);
    demands.frame_pops.insert(demands.frame_pops.end(), each.frame_pops.begin(),
                              each.frame_pops.end());
  }
  demands.has_action = state->action.has_value();
  demands.has_exception = state->stop_exception.is_object();
  return demands;
}

uint8_t traced_events_for(const Demands& demands) {
  constexpr EventSet kCallEvents = bit(JVMTI_EVENT_METHOD_ENTRY) | bit(JVMTI_EVENT_METHOD_EXIT);
  const EventSet events = demands.own_events | global_events();
  uint8_t traced_events = 0;
  if (demands.has_action || (events & bit(JVMTI_EVENT_SINGLE_STEP)) != 0)
    traced_events |= kTraceInstructions | kOnlyInterpret;
  // Where only this thread is traced, it is interpreted, so that the others keep their code.
  if ((events & kCallEvents) != 0)
    traced_events |= kTraceCalls | (tool_hooks.traces_calls ? 0 : kOnlyInterpret);
  if (!demands.frame_pops.empty()) traced_events |= kTraceReturns;
  if ((events & bit(JVMTI_EVENT_EXCEPTION_CATCH)) != 0) traced_events |= kTraceCatches;
  return traced_events;
}

std::vector<Address> frames_at(const Thread& thread, const std::vector<int32_t>& heights) {
  std::vector<Address> frames;
  if (heights.empty()) return frames;
  int32_t height = stack_height(thread);
  for (ActivationWalker activations{thread}; !activations.done(); activations.next(), --height) {
    if (std::ranges::count(heights, height) != 0) frames.push_back(activations.frame().fp);
  }
  return frames;
}

size_t sampling_buffer_cap() {
  return is_wanted(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC) ? heap_sampling_interval / 8 : SIZE_MAX;
}

}  // namespace

void post_tool_request(Thread& thread) {
  store_release(thread.has_tool_request, true);
  store_release(thread.poll_word, kPollArmed);
}

void update_thread(Thread& self, Thread& target) {
  static const ToolState kIdle;
  const ToolState& own = target.tool_state != nullptr ? *target.tool_state : kIdle;
  const Ref java_thread = own.is_switching ? Ref{} : target.current_thread;
  const Demands demands = demands_on(java_thread);

  target.max_tlab_bytes = sampling_buffer_cap();
  store_release(target.is_suspended,
                !own.defers_suspension && !java_thread.is_null() && is_suspended(java_thread));
  store_release(target.has_tool_request, false);
  if (target.is_suspended || demands.has_exception || !own.allocations.empty())
    post_tool_request(target);

  const bool is_stepped =
      ((demands.own_events | global_events()) & bit(JVMTI_EVENT_SINGLE_STEP)) != 0;
  if (target.tool_state != nullptr && !is_stepped) target.tool_state->last_step = 0;

  const uint8_t before = target.traced_events;
  target.traced_events = java_thread.is_null() ? 0
                                               : traced_events_for(demands) |
                                                     (own.has_caught ? kTraceInstructions : 0);
  if (target.traced_events == 0) return;
  baseline::observe_instructions();

  const bool takes_all = (target.traced_events & ~before & kOnlyInterpret) != 0;
  const std::vector<Address> popping = frames_at(target, demands.frame_pops);
  if (!takes_all && popping.empty()) return;
  interpret_frames(self, target, [&](const Frame& frame) {
    return takes_all || std::ranges::count(popping, frame.fp) != 0;
  });
}

void update_java_thread(Thread& self, Handle java_thread) {
  if (Thread* executor = executor_of(java_thread.peek())) update_thread(self, *executor);
}

bool holds_frame(Thread& thread) {
  if ((thread.traced_events & kOnlyInterpret) != 0) return true;
  return (thread.traced_events & kTraceReturns) != 0 &&
         std::ranges::count(demands_on(thread.current_thread).frame_pops, stack_height(thread)) !=
             0;
}

}  // namespace bromo::jvmti
