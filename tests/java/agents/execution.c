/* Native half of Execution.java. */
#include "agent.h"

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_Execution_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)

static jclass target;
static jthread traced_thread;
static const char *action;
static int only_counts;
static long entries, exits, returned_sum;

static void find_target(JNIEnv *env) {
  if (!target) target = J(NewGlobalRef, J(FindClass, "Execution$Target"));
}

static int is_target(JNIEnv *env, jmethodID method) {
  jclass holder;
  MUST(GetMethodDeclaringClass, method, &holder);
  return J(IsSameObject, holder, target);
}

NATIVE(void, trace, jstring names, jboolean only_this_thread) {
  find_target(env);
  const char *events = text_of(env, names);
  jthread thread = NULL;
  if (only_this_thread) MUST(GetCurrentThread, &thread);
  traced_thread = J(NewGlobalRef, thread);
  only_counts = !strcmp(events, "count");
  if (strstr(events, "step")) ENABLE(SINGLE_STEP, thread);
  if (strstr(events, "calls") || only_counts) ENABLE(METHOD_ENTRY, thread), ENABLE(METHOD_EXIT, thread);
  if (strstr(events, "exceptions")) ENABLE(EXCEPTION, thread), ENABLE(EXCEPTION_CATCH, thread);
}

NATIVE(void, untrace) {
  DISABLE(SINGLE_STEP, traced_thread);
  DISABLE(METHOD_ENTRY, traced_thread);
  DISABLE(METHOD_EXIT, traced_thread);
  DISABLE(EXCEPTION, traced_thread);
  DISABLE(EXCEPTION_CATCH, traced_thread);
  if (only_counts) SAY("%ld entries, %ld exits, which returned %ld", entries, exits, returned_sum);
}

CALLBACK(on_step, jmethodID method, jlocation location) {
  if (is_target(env, method)) SAY("step %s@%ld", method_name(method), location);
}

CALLBACK(on_entry, jmethodID method) {
  if (!is_target(env, method)) return;
  if (only_counts) entries++;
  else SAY("enter %s", method_name(method));
}

CALLBACK(on_exit, jmethodID method, jboolean by_exception, jvalue value) {
  if (!is_target(env, method)) return;
  int is_double = !strcmp(method_name(method), "half");
  if (only_counts) exits++, returned_sum += is_double ? value.d : value.i;
  else if (by_exception) SAY("exit %s by an exception", method_name(method));
  else SAY("exit %s with %g", method_name(method), is_double ? value.d : value.i);
}

CALLBACK(on_exception, jmethodID method, jlocation location, jobject exception, jmethodID catcher, jlocation handler) {
  if (is_target(env, method)) SAY("thrown at %s@%ld for %s@%ld", method_name(method), location, method_name(catcher), handler);
}

CALLBACK(on_catch, jmethodID method, jlocation location, jobject exception) {
  if (is_target(env, method)) SAY("caught at %s@%ld: %s", method_name(method), location, class_name(J(GetObjectClass, exception)));
}

CALLBACK(on_frame_pop, jmethodID method, jboolean by_exception) { SAY("popped %s, by an exception %d", method_name(method), by_exception); }

/* --- Watches */

static const char *field_name(jclass type, jfieldID field) {
  char *name;
  MUST(GetFieldName, type, field, &name, NULL, NULL);
  return name;
}

CALLBACK(on_read, jmethodID method, jlocation location, jclass type, jobject object, jfieldID field) {
  SAY("%s@%ld reads %s, static %d", method_name(method), location, field_name(type, field), !object);
}

CALLBACK(on_write, jmethodID method, jlocation location, jclass type, jobject object, jfieldID field, char kind, jvalue value) {
  SAY("%s@%ld writes %s %c, static %d", method_name(method), location, field_name(type, field), kind, !object);
  if (kind == 'L') SAY("  %s", text_of(env, value.l));
  else SAY("  %ld", kind == 'J' ? value.j : value.i);
}

NATIVE(void, watch, jboolean is_on, jobject object) {
  jfieldID count = J(GetFieldID, target, "count", "I"), label = J(GetFieldID, target, "label", "Ljava/lang/String;");
  jfieldID total = J(GetStaticFieldID, target, "total", "J");
  for (jfieldID *field = (jfieldID[]) {count, total, label, NULL}; *field; field++) {
    if (is_on) MUST(SetFieldModificationWatch, target, *field);
    else MUST(ClearFieldModificationWatch, target, *field);
  }
  TRY(SetFieldAccessWatch, target, count);
  J(SetIntField, object, count, J(GetIntField, object, count) + 3);
  if (is_on) return;
  TRY(ClearFieldAccessWatch, target, count);
  TRY(ClearFieldAccessWatch, target, count);
}

/* --- Breakpoints */

enum { kThis, kN, kWide, kPoint = 4, kUnused, kRatio, kText = 8 };

static void change_locals(JNIEnv *env, jthread thread) {
  jobject self, point, again, text;
  jint n;
  jlong wide;
  jfloat unused;
  jdouble ratio;
  MUST(GetLocalInstance, thread, 1, &self);
  MUST(GetLocalInt, thread, 1, kN, &n);
  MUST(GetLocalLong, thread, 1, kWide, &wide);
  MUST(GetLocalObject, thread, 1, kPoint, &point);
  MUST(ForceGarbageCollection);
  MUST(GetLocalObject, thread, 1, kPoint, &again);
  MUST(GetLocalFloat, thread, 1, kUnused, &unused);
  MUST(GetLocalDouble, thread, 1, kRatio, &ratio);
  MUST(GetLocalObject, thread, 1, kText, &text);
  SAY("%s %d %ld %s %d %g %g %s", class_name(J(GetObjectClass, self)), n, wide, text_of(env, point), J(IsSameObject, point, again), unused, ratio, text_of(env, text));

  J(SetIntField, point, J(GetFieldID, J(GetObjectClass, point), "x", "I"), 77);
  MUST(SetLocalInt, thread, 1, kN, 6);
  MUST(SetLocalLong, thread, 1, kWide, 5000000000);
  MUST(SetLocalFloat, thread, 1, kUnused, 2.5f);
  MUST(SetLocalDouble, thread, 1, kRatio, 0.125);
  MUST(SetLocalObject, thread, 1, kText, J(NewStringUTF, "replaced"));
  MUST(GetLocalInt, thread, 1, kN, &n);
  SAY("now %d", n);
  TRY(GetLocalInt, thread, 1, kText, &n);
  TRY(GetLocalObject, thread, 1, kN, &text);
  TRY(SetLocalObject, thread, 1, kText, point);
  TRY(GetLocalInt, thread, 1, 50, &n);
  TRY(GetLocalInt, thread, 1000, 0, &n);
  TRY(GetLocalInt, thread, -1, 0, &n);
  TRY(GetLocalInstance, thread, 0, &self);
}

JNIEXPORT void JNICALL Java_Execution_00024Target_stop(JNIEnv *env, jclass self, jboolean inspects) {
  if (inspects) change_locals(env, NULL);
}

static void return_early(JNIEnv *env, jthread thread, const char *method) {
  if (!strcmp(method, "anInt")) TRY(ForceEarlyReturnLong, thread, 1), TRY(ForceEarlyReturnInt, thread, -7);
  if (!strcmp(method, "aLong")) TRY(ForceEarlyReturnLong, thread, 1L << 40);
  if (!strcmp(method, "aFloat")) TRY(ForceEarlyReturnFloat, thread, 2.5f);
  if (!strcmp(method, "aDouble")) TRY(ForceEarlyReturnDouble, thread, 3.25);
  if (!strcmp(method, "aString")) TRY(ForceEarlyReturnObject, thread, target), TRY(ForceEarlyReturnObject, thread, J(NewStringUTF, "forced"));
  if (!strcmp(method, "nothing")) TRY(ForceEarlyReturnVoid, thread);
}

CALLBACK(on_breakpoint, jmethodID method, jlocation location) {
  SAY("breakpoint %s@%ld", method_name(method), location);
  MUST(ClearBreakpoint, method, location);
  if (!strcmp(action, "pop")) TRY(PopFrame, thread);
  if (!strcmp(action, "return")) return_early(env, thread, method_name(method));
  if (!strstr(action, "notify")) return;
  TRY(NotifyFramePop, thread, 0);
  TRY(NotifyFramePop, thread, 1);
  TRY(NotifyFramePop, thread, 1);
  if (strstr(action, "clear")) TRY(ClearAllFramePops, thread);
}

NATIVE(void, breakAt, jstring name, jint location, jstring then) {
  action = text_of(env, then);
  MUST(SetBreakpoint, find_method(target, text_of(env, name)), location);
}

NATIVE(jboolean, findsReceiver) {
  jobject receiver = NULL;
  MUST(GetLocalInstance, NULL, 0, &receiver);
  return J(IsSameObject, receiver, self);
}

NATIVE(void, misuse) {
  jmethodID twice = find_method(target, "twice");
  jint value;
  TRY(SetBreakpoint, twice, 1000);
  TRY(SetBreakpoint, twice, -1);
  TRY(ClearBreakpoint, twice, 0);
  TRY(SetBreakpoint, twice, 0);
  TRY(SetBreakpoint, twice, 0);
  TRY(NotifyFramePop, NULL, 0);
  TRY(NotifyFramePop, NULL, 1000);
  TRY(GetLocalInt, NULL, 0, 0, &value);
  TRY(ForceEarlyReturnVoid, NULL);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  jvmtiCapabilities wanted = {
      .can_generate_single_step_events = 1, .can_generate_breakpoint_events = 1, .can_generate_method_entry_events = 1,
      .can_generate_method_exit_events = 1, .can_generate_exception_events = 1, .can_generate_frame_pop_events = 1,
      .can_generate_field_access_events = 1, .can_generate_field_modification_events = 1, .can_access_local_variables = 1,
      .can_pop_frame = 1, .can_force_early_return = 1};
  jvmtiEventCallbacks callbacks = {
      .SingleStep = on_step, .MethodEntry = on_entry, .MethodExit = on_exit, .Exception = on_exception, .ExceptionCatch = on_catch,
      .FramePop = on_frame_pop, .FieldAccess = on_read, .FieldModification = on_write, .Breakpoint = on_breakpoint};
  if (start_agent(vm, wanted, callbacks)) return JNI_ERR;
  ENABLE(BREAKPOINT, NULL);
  ENABLE(FRAME_POP, NULL);
  ENABLE(FIELD_ACCESS, NULL);
  ENABLE(FIELD_MODIFICATION, NULL);
  return JNI_OK;
}
