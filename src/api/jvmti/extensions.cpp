// The extensions that agents written for HotSpot count on, under its ids.

#include <cstdarg>
#include <tuple>

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/events.h"
#include "api/jvmti/core/thread_states.h"
#include "base/options/options.h"
#include "linker/tables/library_members.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/virtual_threads.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

// --- Functions

jvmtiError get_unloads_classes(Environment& /*env*/, jboolean& result) {
  result = options().class_unloading ? JNI_TRUE : JNI_FALSE;
  return JVMTI_ERROR_NONE;
}

// Returns the virtual thread that is mounted on `carrier`, or null if there is none, or if it is
// still being mounted or unmounted.
Ref mounted_on(Thread& self, Handle carrier) {
  const ThreadListScope list{self};
  Thread* thread = carrier.is_null() ? nullptr : runtime::thread_behind(carrier.peek());
  if (thread == nullptr) return {};
  const ThreadStop stop{self, *thread};
  return is_switching(*thread) || thread->current_thread == carrier.peek() ? Ref{}
                                                                           : thread->current_thread;
}

jvmtiError get_virtual_thread(Call& call, Handle carrier, jthread& result) {
  Thread& self = call.thread();
  if (carrier.is_null()) carrier = self.handle(self.carrier_thread);
  if (!library::thread_class.is_instance(carrier.peek()) || is_virtual(carrier.peek()))
    return JVMTI_ERROR_INVALID_THREAD;
  if (!is_alive(carrier.peek())) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  call.give(result, mounted_on(self, carrier));
  return JVMTI_ERROR_NONE;
}

jvmtiError get_carrier_thread(Call& call, JavaThread target, jthread& result) {
  if (!is_virtual(target.peek())) return JVMTI_ERROR_INVALID_THREAD;
  const Handle carrier = call.thread().handle(runtime::carrier_of(target.peek()));
  const Ref mounted = mounted_on(call.thread(), carrier);
  call.give(result, mounted == target.peek() ? carrier.peek() : Ref{});
  return JVMTI_ERROR_NONE;
}

// Agents call extension functions with variable arguments.
template <auto kFunction, During kPhases, Can kCapability, typename... Raw>
jvmtiError enter_variadic(jvmtiEnv* env, ...) {
  va_list list;
  va_start(list, env);
  const std::tuple<jvmtiEnv*, Raw...> arguments{env, va_arg(list, Raw)...};
  va_end(list);
  return std::apply(Entry<kFunction, kPhases, kCapability>::template enter<Raw...>, arguments);
}

// --- Descriptions

struct Parameter {
  std::string_view name;
  jvmtiParamKind kind;
  jvmtiParamTypes type;
};

template <typename Info>
Info describe(std::string_view id, std::string_view description,
              std::initializer_list<Parameter> parameters) {
  Info info{.id = copy_text(id), .short_description = copy_text(description)};
  std::vector<jvmtiParamInfo> infos;
  for (const Parameter& each : parameters)
    infos.push_back({copy_text(each.name), each.kind, each.type, JNI_FALSE});
  give_array(infos, info.param_count, info.params);
  return info;
}

template <auto kFunction>
jvmtiExtensionFunctionInfo describe_thread_query(std::string_view id,
                                                 std::string_view description) {
  constexpr jvmtiError kErrors[] = {JVMTI_ERROR_MUST_POSSESS_CAPABILITY,
                                    JVMTI_ERROR_INVALID_THREAD};
  auto info =
      describe<jvmtiExtensionFunctionInfo>(id, description,
                                           {{"thread", JVMTI_KIND_IN, JVMTI_TYPE_JTHREAD},
                                            {"result", JVMTI_KIND_OUT, JVMTI_TYPE_JTHREAD}});
  info.func = enter_variadic<kFunction, During::kLive, Can::kUseVirtualThreads, jthread, jthread*>;
  give_array(kErrors, info.error_count, info.errors);
  return info;
}

jvmtiError get_functions(Environment& /*env*/, jint& count, jvmtiExtensionFunctionInfo*& result) {
  auto unloads = describe<jvmtiExtensionFunctionInfo>(
      "com.sun.hotspot.functions.IsClassUnloadingEnabled", "Whether the VM frees dead classes",
      {{"result", JVMTI_KIND_OUT, JVMTI_TYPE_JBOOLEAN}});
  unloads.func = enter_variadic<get_unloads_classes, During::kAnyPhase, Can::kAlways, jboolean*>;
  const jvmtiExtensionFunctionInfo functions[] = {
      unloads,
      describe_thread_query<get_virtual_thread>("com.sun.hotspot.functions.GetVirtualThread",
                                                "The virtual thread that a thread carries"),
      describe_thread_query<get_carrier_thread>("com.sun.hotspot.functions.GetCarrierThread",
                                                "The thread that carries a virtual thread")};
  give_array(functions, count, result);
  return JVMTI_ERROR_NONE;
}

jvmtiExtensionEventInfo describe_event(jvmtiEvent event, std::string_view id,
                                       std::string_view description, Parameter subject) {
  auto info = describe<jvmtiExtensionEventInfo>(
      id, description, {{"jni", JVMTI_KIND_IN_PTR, JVMTI_TYPE_JNIENV}, subject});
  info.extension_event_index = event;
  return info;
}

jvmtiError get_events(Environment& /*env*/, jint& count, jvmtiExtensionEventInfo*& result) {
  constexpr Parameter kThread{"thread", JVMTI_KIND_IN, JVMTI_TYPE_JTHREAD};
  const jvmtiExtensionEventInfo events[] = {
      describe_event(kClassUnloadEvent, "com.sun.hotspot.events.ClassUnload",
                     "A class has been unloaded", {"name", JVMTI_KIND_IN_PTR, JVMTI_TYPE_CCHAR}),
      describe_event(kMountEvent, "com.sun.hotspot.events.VirtualThreadMount",
                     "A virtual thread has come to a carrier", kThread),
      describe_event(kUnmountEvent, "com.sun.hotspot.events.VirtualThreadUnmount",
                     "A virtual thread is about to leave its carrier", kThread)};
  give_array(events, count, result);
  return JVMTI_ERROR_NONE;
}

// The specification has this function enable the event too. HotSpot leaves that to
// SetEventNotificationMode, and agents rely on it to enable an event for one thread.
jvmtiError set_callback(Call& call, jint event, jvmtiExtensionEvent callback) {
  if (event < kFirstEvent || event >= JVMTI_MIN_EVENT_TYPE_VAL) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  reconfigure(call.thread_if_any(),
              [&] { call.env.extension_callbacks[event - kFirstEvent] = callback; });
  return JVMTI_ERROR_NONE;
}

}  // namespace

void add_extension_functions(FunctionTable& table) {
  offer<get_functions, During::kOnLoadOrLive>(table.GetExtensionFunctions);
  offer<get_events, During::kOnLoadOrLive>(table.GetExtensionEvents);
  offer<set_callback, During::kOnLoadOrLive>(table.SetExtensionEventCallback);
}

}  // namespace bromo::jvmti
