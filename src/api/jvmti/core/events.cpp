#include "api/jvmti/core/events.h"

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/deferred_events.h"
#include "api/jvmti/core/hooks.h"
#include "api/jvmti/core/interpreting.h"
#include "api/jvmti/core/thread_flags.h"
#include "api/jvmti/core/thread_states.h"
#include "runtime/optimizer_gate.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

template <jvmtiEvent... kEvents>
constexpr EventSet kSet = (bit(kEvents) | ...);

constexpr EventSet kPrimordialEvents =
    kSet<JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, JVMTI_EVENT_NATIVE_METHOD_BIND,
         JVMTI_EVENT_DYNAMIC_CODE_GENERATED>;
constexpr EventSet kStartEvents =
    kPrimordialEvents | kSet<JVMTI_EVENT_VM_START, JVMTI_EVENT_THREAD_START, JVMTI_EVENT_THREAD_END,
                             JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_CLASS_PREPARE,
                             JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_COMPILED_METHOD_UNLOAD>;
// These events cannot be enabled for one thread.
constexpr EventSet kOnlyGlobalEvents =
    kSet<JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_THREAD_START,
         JVMTI_EVENT_VIRTUAL_THREAD_START, JVMTI_EVENT_COMPILED_METHOD_LOAD,
         JVMTI_EVENT_COMPILED_METHOD_UNLOAD, JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
         JVMTI_EVENT_DATA_DUMP_REQUEST>;
// An agent must not miss a class, even one that is loaded while a virtual thread mounts.
constexpr EventSet kEventsWhileSwitching =
    kPrimordialEvents | kSet<JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_CLASS_PREPARE>;
constexpr EventSet kMonitorEvents =
    kSet<JVMTI_EVENT_MONITOR_CONTENDED_ENTER, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
         JVMTI_EVENT_MONITOR_WAIT, JVMTI_EVENT_MONITOR_WAITED>;
constexpr EventSet kCollectionEvents =
    kSet<JVMTI_EVENT_GARBAGE_COLLECTION_START, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH>;
constexpr EventSet kMethodCodeEvents =
    kSet<JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_COMPILED_METHOD_UNLOAD>;
constexpr EventSet kExceptionEvents = kSet<JVMTI_EVENT_EXCEPTION, JVMTI_EVENT_EXCEPTION_CATCH>;

constexpr std::pair<EventSet, Can> kNeededCapabilities[] = {
    {bit(JVMTI_EVENT_FIELD_MODIFICATION), Can::kWatchWrites},
    {bit(JVMTI_EVENT_FIELD_ACCESS), Can::kWatchReads},
    {bit(JVMTI_EVENT_SINGLE_STEP), Can::kStep},
    {kExceptionEvents, Can::kSeeExceptions},
    {bit(JVMTI_EVENT_FRAME_POP), Can::kSeeFramePops},
    {bit(JVMTI_EVENT_BREAKPOINT), Can::kSetBreakpoints},
    {bit(JVMTI_EVENT_METHOD_ENTRY), Can::kSeeEntries},
    {bit(JVMTI_EVENT_METHOD_EXIT), Can::kSeeExits},
    {kMethodCodeEvents, Can::kSeeCompiledMethods},
    {kMonitorEvents, Can::kSeeMonitors},
    {bit(JVMTI_EVENT_VM_OBJECT_ALLOC), Can::kSeeVmAllocations},
    {bit(JVMTI_EVENT_NATIVE_METHOD_BIND), Can::kSeeNativeBinding},
    {kCollectionEvents, Can::kSeeCollections},
    {bit(JVMTI_EVENT_OBJECT_FREE), Can::kSeeFreedObjects},
    {bit(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC), Can::kSampleAllocations},
    {kSet<JVMTI_EVENT_VIRTUAL_THREAD_START, JVMTI_EVENT_VIRTUAL_THREAD_END>,
     Can::kUseVirtualThreads},
};

EventSet global = 0;
EventSet wanted = 0;

EventSet events_with_callbacks(const Environment& env) {
  const auto slots =
      std::bit_cast<std::array<Address, sizeof env.callbacks / sizeof(Address)>>(env.callbacks);
  EventSet events = 0;
  int position = 0;
  for (const auto callback : env.extension_callbacks)
    events |= EventSet{callback != nullptr} << position++;
  for (const Address callback : slots) events |= EventSet{callback != 0} << position++;
  return events;
}

EventSet events_of_phase(Phase phase) {
  switch (phase) {
    case Phase::kLive: return ~EventSet{0};
    case Phase::kStart: return kStartEvents;
    case Phase::kDead: return 0;
    default: return kPrimordialEvents;
  }
}

// Before the live phase, all the events of the start phase count: hooks are not updated until then.
void sum_up_events() {
  EventSet for_all = 0;
  for_each_environment(
      [&](const Environment& env) { for_all |= env.global_events & events_with_callbacks(env); });
  if (vm_phase() != Phase::kLive) for_all &= kStartEvents;
  EventSet for_some = 0;
  for_each_thread_state([&](const JavaThreadState& state, bool /*is_virtual*/) {
    for (const Subscription& each : state.subscriptions) for_some |= each.events;
  });
  store_relaxed(global, for_all);
  store_relaxed(wanted, for_all | for_some);
}

template <typename Function>
void set_hook(Function*& hook, Function* function, EventSet events) {
  store_release(hook, (wanted & events) != 0 ? function : nullptr);
}

void update_hooks() {
  set_hook(tool_hooks.class_file_loading, on_class_file_loading,
           bit(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK));
  set_hook(tool_hooks.class_unloading, on_class_unloading, bit(kClassUnloadEvent));
  set_hook(tool_hooks.native_binding, on_native_binding, bit(JVMTI_EVENT_NATIVE_METHOD_BIND));
  set_hook(tool_hooks.monitor, on_monitor, kMonitorEvents);
  set_hook(tool_hooks.jni_field_access, on_jni_field_access,
           kSet<JVMTI_EVENT_FIELD_ACCESS, JVMTI_EVENT_FIELD_MODIFICATION>);
  set_hook(tool_hooks.exception_thrown, on_exception_thrown, kExceptionEvents);
  set_hook(tool_hooks.out_of_memory, on_out_of_memory, bit(JVMTI_EVENT_RESOURCE_EXHAUSTED));
  set_hook(tool_hooks.object_allocated, on_object_allocated,
           kSet<JVMTI_EVENT_VM_OBJECT_ALLOC, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC>);
  set_hook(tool_hooks.collection_started, on_collection_started, kCollectionEvents);
  set_hook(tool_hooks.collection_finished, on_collection_finished,
           kCollectionEvents | bit(JVMTI_EVENT_OBJECT_FREE));
  set_hook(tool_hooks.code_installed, on_code_installed,
           kMethodCodeEvents | bit(JVMTI_EVENT_DYNAMIC_CODE_GENERATED));
  set_hook(tool_hooks.code_freed, on_code_freed, bit(JVMTI_EVENT_COMPILED_METHOD_UNLOAD));
  tool_hooks.traces_calls = (global & kSet<JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT>) != 0;
}

jvmtiError set_callbacks(Call& call, const jvmtiEventCallbacks* callbacks, jint size) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  jvmtiEventCallbacks copy{};
  if (callbacks != nullptr) std::memcpy(&copy, callbacks, std::min<size_t>(size, sizeof copy));
  reconfigure(call.thread_if_any(), [&] { call.env.callbacks = copy; });
  return JVMTI_ERROR_NONE;
}

jvmtiError set_mode(Call& call, jint mode, jint number, jthread thread) {
  if (number < kFirstEvent || number > JVMTI_MAX_EVENT_TYPE_VAL)
    return JVMTI_ERROR_INVALID_EVENT_TYPE;
  if (mode != JVMTI_ENABLE && mode != JVMTI_DISABLE) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const EventSet event = bit(static_cast<jvmtiEvent>(number));
  for (const auto& [events, capability] : kNeededCapabilities) {
    if (mode == JVMTI_ENABLE && (events & event) != 0 && !call.env.has(capability))
      return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  }
  const auto apply = [&](EventSet& events) {
    events = mode == JVMTI_ENABLE ? events | event : events & ~event;
  };
  if (thread == nullptr) {
    // The tags of objects that are already gone are still owed.
    if (number == JVMTI_EVENT_OBJECT_FREE && mode == JVMTI_DISABLE &&
        call.thread_if_any() != nullptr)
      post_deferred_events(call.thread());
    reconfigure(call.thread_if_any(), [&] { apply(call.env.global_events); });
    return JVMTI_ERROR_NONE;
  }

  if (call.thread_if_any() == nullptr || Argument<JavaThread>::check(thread) != JVMTI_ERROR_NONE)
    return JVMTI_ERROR_INVALID_THREAD;
  const JavaThread target = Argument<JavaThread>::convert(thread);
  if (!is_alive(target.peek())) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if ((event & kOnlyGlobalEvents) != 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  reconfigure(&call.thread(), [&] {
    if (const LockedState state{target.peek(), LockedState::kCreate})
      apply(state->subscription(call.env).events);
  });
  return JVMTI_ERROR_NONE;
}

jvmtiError enter_set_mode(jvmtiEnv* env, jvmtiEventMode mode, jvmtiEvent event, jthread thread,
                          ...) {
  return Entry<set_mode, During::kOnLoadOrLive, Can::kAlways>::enter(env, mode, event, thread);
}

}  // namespace

EventSet global_events() { return load_relaxed(global); }
EventSet wanted_events() { return load_relaxed(wanted); }

EventSet deliverable_events(const Environment& env) {
  return events_with_callbacks(env) & events_of_phase(env.phase());
}

bool is_enabled(const Environment& env, Thread& thread, jvmtiEvent event) {
  EventSet possible = events_of_phase(env.phase());
  if (const ToolState* own = thread.tool_state) {
    possible &= ~own->in_callbacks & (own->is_switching ? kEventsWhileSwitching : ~EventSet{0});
  }
  if ((possible & bit(event)) == 0) return false;
  if ((env.global_events & bit(event)) != 0) return true;
  const LockedState state{thread.current_thread};
  const Subscription* subscription = state ? state->find_subscription(env) : nullptr;
  return subscription != nullptr && (subscription->events & bit(event)) != 0;
}

void reconfigure(Thread* thread, FunctionRef<void()> change) {
  const auto apply = [&] {
    change();
    sum_up_events();
    update_hooks();
  };
  if (thread == nullptr) return apply();
  {
    const runtime::OptimizerGate gate{*thread, runtime::OptimizerGate::Purpose::kChange};
    const WorldStop stop{*thread, "agent"};
    const ToolHooks before = tool_hooks;
    apply();
    if (tool_hooks.traces_calls != before.traces_calls) {
      discard_all_code(*thread);
    } else if (tool_hooks.exception_thrown != nullptr && before.exception_thrown == nullptr) {
      invalidate_code([](const Code&) { return true; });  // Optimized code may throw by jumping.
    }
    for (Thread* each = first_thread(); each != nullptr; each = each->next)
      update_thread(*thread, *each);
  }
  start_deferred_events(*thread);
}

void install_standing_hooks() {
  store_release(tool_hooks.tool_request, on_tool_request);
  store_release(tool_hooks.instruction, on_instruction);
  store_release(tool_hooks.method_entered, on_method_entered);
  store_release(tool_hooks.method_returning, on_method_returning);
  store_release(tool_hooks.holds_frame, holds_frame);
  store_release(tool_hooks.rebuilding_frame, on_rebuilding_frame);
  store_release(tool_hooks.exception_in_frame, on_exception_in_frame);
  store_release(tool_hooks.exception_leaving_native, on_exception_leaving_native);
  store_release(tool_hooks.class_loaded, on_class_loaded);
  store_release(tool_hooks.class_prepared, on_class_prepared);
  store_release(tool_hooks.thread_started, on_thread_started);
  store_release(tool_hooks.thread_ending, on_thread_ending);
  store_release(tool_hooks.thread_ended, on_thread_ended);
  store_release(tool_hooks.virtual_thread, on_virtual_thread);
  store_release(tool_hooks.continuation_yielding, on_continuation_yielding);
}

AgentScope::AgentScope(Thread& thread)
    : thread_{thread},
      handles_{thread},
      exception_{thread.take_exception()},
      awaited_object_{thread.handle(thread.awaited_object)},
      was_waiting_{thread.is_waiting} {
  thread_.stop_running(ThreadState::kNative);
}

AgentScope::~AgentScope() {
  thread_.start_running();
  thread_.pending_exception = exception_.peek();
  thread_.awaited_object = awaited_object_.peek();
  thread_.is_waiting = was_waiting_;
  thread_.handle_tool_requests();
}

NonReentrantEventScope::NonReentrantEventScope(Thread& thread, jvmtiEvent event)
    : in_callbacks_{ToolState::of(thread).in_callbacks}, outer_{in_callbacks_} {
  in_callbacks_ |= bit(event);
}

NonReentrantEventScope::~NonReentrantEventScope() { in_callbacks_ = outer_; }

void add_event_functions(FunctionTable& table) {
  offer<set_callbacks, During::kOnLoadOrLive>(table.SetEventCallbacks);
  table.SetEventNotificationMode = enter_set_mode;
}

}  // namespace bromo::jvmti
