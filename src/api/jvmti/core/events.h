// Who listens to which events, and calling them.
#pragma once

#include "api/jni/entry.h"
#include "api/jvmti/core/environment.h"
#include "base/function_ref.h"

namespace bromo::jvmti {

template <typename Function>
using CallbackSlot = Function* jvmtiEventCallbacks::*;

// The callbacks are in the order of the events.
template <typename Function>
jvmtiEvent event_of(CallbackSlot<Function> slot) {
  static constexpr jvmtiEventCallbacks kLayout{};
  return static_cast<jvmtiEvent>(JVMTI_MIN_EVENT_TYPE_VAL +
                                 (address_of(&(kLayout.*slot)) - address_of(&kLayout)) /
                                     sizeof(void*));
}

// Returns the events that the phase and the environment's callbacks allow.
EventSet deliverable_events(const Environment& env);
// `global_events` are those that some environment has enabled for all threads. `wanted_events` adds
// those that are enabled for any one thread.
EventSet global_events();
EventSet wanted_events();
inline bool is_wanted(jvmtiEvent event) { return (wanted_events() & bit(event)) != 0; }

// Whether the event is enabled for the running thread's current Java thread.
bool is_enabled(const Environment& env, Thread& thread, jvmtiEvent event);

// Makes a change to what agents listen to or probe, while the world is stopped and the optimizer
// idle, and then brings hooks, code and threads into line. There is no thread in the OnLoad phase.
void reconfigure(Thread* thread, FunctionRef<void()> change);

// Installs the hooks that cost next to nothing, or that are called only on request. Called for the
// first environment.
void install_standing_hooks();

// A scope in which the running thread calls an agent's code. What that code leaves in handles or as
// a pending exception is dropped afterwards, and an exception from before is pending again. The
// agent may wait for monitors of its own while the thread is in the middle of a wait.
class AgentScope : Immovable {
 public:
  explicit AgentScope(Thread& thread);
  ~AgentScope();

 private:
  Thread& thread_;
  HandleScope handles_;
  Handle exception_;
  Handle awaited_object_;
  bool was_waiting_;
};

// An agent may delete the references that it is given, so each call gets its own.
inline jni::LocalReference for_agent(Thread& thread, Handle object) {
  return {reinterpret_cast<jobject>(thread.handle(object.peek()).slot())};
}
template <typename T>
T for_agent(Thread& /*thread*/, T value) {
  return value;
}

void call_agent(Thread& thread, auto callback, auto... arguments) {
  const HandleScope handles{thread};
  [&](auto... converted) {
    const AgentScope native{thread};
    callback(converted...);
  }(for_agent(thread, arguments)...);
}

// Calls `visit(env, callback)` for each environment that is to hear of the event.
template <typename Function, typename Visit>
void for_each_listener(Thread& thread, CallbackSlot<Function> slot, Visit visit) {
  const jvmtiEvent event = event_of(slot);
  if (!is_wanted(event)) return;
  for_each_environment([&](Environment& env) {
    Function* callback = load_relaxed(env.callbacks.*slot);
    if (callback != nullptr && is_enabled(env, thread, event)) visit(env, callback);
  });
}

// Posts an event whose callback starts with the two environments and the thread, to each listener
// for which `accepts` holds.
template <typename Function>
void post_if(Thread& thread, CallbackSlot<Function> slot, const auto& accepts, auto... arguments) {
  for_each_listener(thread, slot, [&](Environment& env, Function* callback) {
    if (accepts(env))
      call_agent(thread, callback, &env, jni::env_of(thread), Handle{&thread.current_thread},
                 arguments...);
  });
}

template <typename Function>
void post(Thread& thread, CallbackSlot<Function> slot, auto... arguments) {
  post_if(thread, slot, [](const Environment&) { return true; }, arguments...);
}

// The callback of an extension event starts with the environments, and has one more parameter.
template <typename Parameter>
void post_extension(Thread& thread, jvmtiEvent event, auto argument) {
  if (!is_wanted(event)) return;
  for_each_environment([&](Environment& env) {
    const jvmtiExtensionEvent callback = load_relaxed(env.extension_callbacks[event - kFirstEvent]);
    if (callback == nullptr || !is_enabled(env, thread, event)) return;
    const auto typed = [&](JNIEnv* jni, Parameter value) { callback(&env, jni, value); };
    call_agent(thread, typed, jni::env_of(thread), argument);
  });
}

// While this scope lasts, the thread is in a callback of an event that must not nest.
class NonReentrantEventScope : Immovable {
 public:
  NonReentrantEventScope(Thread& thread, jvmtiEvent event);
  ~NonReentrantEventScope();

 private:
  EventSet& in_callbacks_;
  EventSet outer_;
};

// The mean number of bytes between two SampledObjectAlloc events.
inline uint32_t heap_sampling_interval = 512 * kKiB;

}  // namespace bromo::jvmti
