/* Native half of FrameDetails.java. */
#include "agent.h"

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_FrameDetails_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)

static jthread current(void) {
  jthread thread;
  MUST(GetCurrentThread, &thread);
  return thread;
}

NATIVE(void, listSlots, jint count) {
  jvalue value;
  for (int slot = 0; slot < count; slot++)
    SAY("slot %d: int %s, long %s, object %s", slot, error_name(T(GetLocalInt, NULL, 1, slot, &value.i)),
        error_name(T(GetLocalLong, NULL, 1, slot, &value.j)), error_name(T(GetLocalObject, NULL, 1, slot, &value.l)));
}

static void say_receiver(JNIEnv *env, const char *event, jobject monitor) {
  jobject receiver = NULL;
  MUST(GetLocalInstance, NULL, 0, &receiver);
  SAY("%s: the receiver is the monitor %d", event, J(IsSameObject, receiver, monitor));
}

CALLBACK(on_wait, jobject monitor, jlong timeout) { say_receiver(env, "wait", monitor); }
CALLBACK(on_waited, jobject monitor, jboolean timed_out) { say_receiver(env, "waited", monitor); }

NATIVE(void, watchWaits, jboolean on) {
  MUST(SetEventNotificationMode, on, JVMTI_EVENT_MONITOR_WAIT, current());
  MUST(SetEventNotificationMode, on, JVMTI_EVENT_MONITOR_WAITED, current());
}

NATIVE(void, stepFromCatch) { ENABLE(EXCEPTION_CATCH, current()); }
NATIVE(void, step, jboolean on) { MUST(SetEventNotificationMode, on, JVMTI_EVENT_SINGLE_STEP, current()); }

CALLBACK(on_catch, jmethodID method, jlocation location, jobject exception) {
  SAY("caught in %s@%ld", method_name(method), location);
  DISABLE(EXCEPTION_CATCH, thread);
  ENABLE(SINGLE_STEP, thread);
}

static int hits, steps_once;

CALLBACK(on_step, jmethodID method, jlocation location) {
  SAY("step %s@%ld", method_name(method), location);
  if (steps_once) DISABLE(SINGLE_STEP, thread);
}

NATIVE(void, popAtEntry, jclass type, jstring name, jboolean steps) {
  steps_once = steps;
  hits = 0;
  MUST(SetBreakpoint, find_method(type, J(GetStringUTFChars, name, NULL)), 0);
  ENABLE(BREAKPOINT, NULL);
}

CALLBACK(on_breakpoint, jmethodID method, jlocation location) {
  SAY("entered %s", method_name(method));
  if (hits == 0 && steps_once) ENABLE(SINGLE_STEP, thread);
  if (hits++ == 0) TRY(PopFrame, thread);
  else MUST(ClearBreakpoint, method, location);
}

NATIVE(void, listMonitors) {
  jint count, again;
  jvmtiMonitorStackDepthInfo *infos;
  jobject *monitors;
  MUST(GetOwnedMonitorStackDepthInfo, NULL, &count, &infos);
  MUST(GetOwnedMonitorInfo, NULL, &again, &monitors);
  for (int i = 0; i < count; i++)
    SAY("owns %s at depth %d, both times %d", class_name(J(GetObjectClass, infos[i].monitor)), infos[i].stack_depth,
        again == count && J(IsSameObject, monitors[i], infos[i].monitor));
}

NATIVE(void, watchPreparation) { ENABLE(CLASS_PREPARE, current()); }

CALLBACK(on_prepare, jclass type) {
  if (!strstr(class_name(type), "FrameDetails$Constants")) return;
  jint count;
  jfieldID *fields;
  MUST(GetClassFields, type, &count, &fields);
  SAY("prepared with %d and %d", J(GetStaticIntField, type, fields[0]), J(GetStaticIntField, type, fields[1]));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  return start_agent(
      vm,
      (jvmtiCapabilities) {.can_access_local_variables = 1, .can_generate_monitor_events = 1, .can_support_virtual_threads = 1,
                           .can_generate_exception_events = 1, .can_generate_single_step_events = 1, .can_pop_frame = 1,
                           .can_generate_breakpoint_events = 1, .can_get_owned_monitor_info = 1,
                           .can_get_owned_monitor_stack_depth_info = 1},
      (jvmtiEventCallbacks) {.MonitorWait = on_wait, .MonitorWaited = on_waited, .ExceptionCatch = on_catch,
                             .SingleStep = on_step, .Breakpoint = on_breakpoint, .ClassPrepare = on_prepare});
}
