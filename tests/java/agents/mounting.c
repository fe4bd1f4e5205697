/* Native half of Mounting.java. */
#include "agent.h"

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_Mounting_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)

static jvmtiExtensionFunction unloads_classes, get_virtual_thread, get_carrier_thread;
static jint mount_event, unmount_event;
static atomic_int was_unloaded;

static void say_stack(JNIEnv *env, const char *occasion, jthread thread) {
  jvmtiFrameInfo frames[30];
  jint count, depth, state;
  jthread carrier, carried = NULL;
  char names[1000] = "";
  MUST(GetStackTrace, thread, 0, 30, frames, &count);
  MUST(GetFrameCount, thread, &depth);
  MUST(GetThreadState, thread, &state);
  for (int i = 0; i < count; i++) strcat(strcat(names, " "), method_name(frames[i].method));
  get_carrier_thread(jvmti, thread, &carrier);
  if (carrier) get_virtual_thread(jvmti, carrier, &carried);
  SAY("%s: in native %d, carried %d, %d frames:%s", occasion, (state & JVMTI_THREAD_STATE_IN_NATIVE) != 0,
      J(IsSameObject, carried, thread), depth, names);
}

CALLBACK(mounted) { say_stack(env, "mount", thread); }
CALLBACK(unmounting) { say_stack(env, "unmount", thread); }
CALLBACK(ending) { SAY("end"); }
CALLBACK(frame_pop, jmethodID method, jboolean by_exception) { SAY("popped %s", method_name(method)); }

static void JNICALL unloaded(jvmtiEnv *jvmti, JNIEnv *env, const char *name) {
  if (!strstr(name, "Doomed")) return;
  SAY("unloaded %s", name);
  was_unloaded = 1;
}

static void say_parameters(const char *id, jint count, const jvmtiParamInfo *parameters) {
  SAY("%s", id);
  for (int i = 0; i < count; i++) SAY("  kind %d, type %d", parameters[i].kind, parameters[i].base_type);
}

NATIVE(void, listExtensions) {
  jint count;
  jvmtiExtensionFunctionInfo *functions;
  jvmtiExtensionEventInfo *events;
  MUST(GetExtensionFunctions, &count, &functions);
  for (int i = 0; i < count; i++) {
    say_parameters(functions[i].id, functions[i].param_count, functions[i].params);
    *(strstr(functions[i].id, "Virtual")   ? &get_virtual_thread
      : strstr(functions[i].id, "Carrier") ? &get_carrier_thread
                                           : &unloads_classes) = functions[i].func;
  }
  MUST(GetExtensionEvents, &count, &events);
  for (int i = 0; i < count; i++) {
    jint event = events[i].extension_event_index;
    say_parameters(events[i].id, events[i].param_count, events[i].params);
    SAY("  number %d", event);
    void *callback = unloaded;
    if (strstr(events[i].id, "Unmount")) unmount_event = event, callback = unmounting;
    else if (strstr(events[i].id, "Mount")) mount_event = event, callback = mounted;
    else MUST(SetEventNotificationMode, JVMTI_ENABLE, event, NULL);
    MUST(SetExtensionEventCallback, event, callback);
  }
  TRY(SetExtensionEventCallback, JVMTI_EVENT_VM_INIT, NULL);

  jboolean unloads = JNI_FALSE;
  jthread result = self;
  unloads_classes(jvmti, &unloads);
  get_virtual_thread(jvmti, NULL, &result);
  SAY("unloads classes %d, carries a thread %d", unloads, result != NULL);
  SAY("the carrier of a platform thread: %s", error_name(get_carrier_thread(jvmti, NULL, &result)));
}

static _Atomic(jthread) watched;

NATIVE(void, watch, jthread thread) { watched = J(NewGlobalRef, thread); }

CALLBACK(started) {
  if (!J(IsSameObject, thread, watched)) return;
  SAY("start");
  MUST(SetEventNotificationMode, JVMTI_ENABLE, mount_event, thread);
  MUST(SetEventNotificationMode, JVMTI_ENABLE, unmount_event, thread);
  ENABLE(VIRTUAL_THREAD_END, thread);
}

NATIVE(void, describe, jthread thread) {
  jthread result;
  say_stack(env, "parked", thread);
  SAY("what a virtual thread carries: %s", error_name(get_virtual_thread(jvmti, thread, &result)));
}

NATIVE(void, popCaller) { MUST(NotifyFramePop, NULL, 1); }

NATIVE(void, waitOnRawMonitor) {
  jrawMonitorID monitor;
  MUST(CreateRawMonitor, "monitor", &monitor);
  MUST(RawMonitorEnter, monitor);
  TRY(RawMonitorWait, monitor, 0);
  TRY(RawMonitorWait, monitor, 1);
  MUST(RawMonitorExit, monitor);
}

NATIVE(void, holdRawMonitor, jboolean holds) {
  static jrawMonitorID monitor;
  if (!monitor) MUST(CreateRawMonitor, "shared", &monitor);
  if (holds) MUST(RawMonitorEnter, monitor);
  else MUST(RawMonitorExit, monitor);
}

NATIVE(void, nameNoThread, jobject exception) {
  TRY(PopFrame, NULL);
  TRY(StopThread, NULL, exception);
  jthread thread;
  MUST(GetCurrentThread, &thread);
  TRY(StopThread, thread, NULL);
}

NATIVE(void, lockForEver, jobject object) { J(MonitorEnter, object); }

NATIVE(jboolean, wasUnloaded) { return was_unloaded; }

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  jint result = start_agent(
      vm,
      (jvmtiCapabilities) {.can_support_virtual_threads = 1, .can_generate_frame_pop_events = 1, .can_pop_frame = 1, .can_signal_thread = 1},
      (jvmtiEventCallbacks) {.VirtualThreadStart = started, .VirtualThreadEnd = ending, .FramePop = frame_pop});
  ENABLE(VIRTUAL_THREAD_START, NULL);
  ENABLE(FRAME_POP, NULL);
  return result;
}
