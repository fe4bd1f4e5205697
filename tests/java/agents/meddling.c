/* Native half of Meddling.java. A call may fail because its thread has moved on, so errors are ignored. */
#include "agent.h"

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_Meddling_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)

static jclass work;
static atomic_long events;

/* Reads each variable of the program's own frames, and writes it back. */
static void rewrite_locals(JNIEnv *env, jthread thread) {
  jvmtiFrameInfo frames[8];
  jint depth, count;
  if (T(GetStackTrace, thread, 0, 8, frames, &depth)) return;
  while (depth-- > 0) {
    jclass holder;
    jvmtiLocalVariableEntry *variables;
    T(GetMethodDeclaringClass, frames[depth].method, &holder);
    if (!J(IsSameObject, holder, work) || T(GetLocalVariableTable, frames[depth].method, &count, &variables)) continue;
    for (jvmtiLocalVariableEntry *each = variables; each < variables + count; each++) {
      jvalue value;
#define REWRITE(Type, member) if (!T(GetLocal##Type, thread, depth, each->slot, &value.member)) T(SetLocal##Type, thread, depth, each->slot, value.member)
      REWRITE(Int, i);
      REWRITE(Long, j);
      REWRITE(Double, d);
      REWRITE(Object, l);
    }
  }
}

/* Running `leaf` or `pairs` again changes nothing. */
static void pop_if_pure(jthread thread) {
  jvmtiFrameInfo top;
  if (T(GetFrameLocation, thread, 0, &top.method, &top.location)) return;
  if (!strcmp(method_name(top.method), "leaf") || !strcmp(method_name(top.method), "pairs")) T(PopFrame, thread);
}

static void for_a_moment(jvmtiEvent event, jthread thread) {
  T(SetEventNotificationMode, JVMTI_ENABLE, event, thread);
  usleep(1000);
  T(SetEventNotificationMode, JVMTI_DISABLE, event, thread);
}

NATIVE(void, meddle, jclass type, jthread thread, jint choice) {
  static const jvmtiEvent kEvents[] = {JVMTI_EVENT_SINGLE_STEP, JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT,
                                       JVMTI_EVENT_EXCEPTION, JVMTI_EVENT_EXCEPTION_CATCH};
  if (!work) work = J(NewGlobalRef, type);
  int kind = choice % 16, detail = choice / 16;
  if (kind < 9) {
    MUST(SuspendThread, thread);
    if (kind < 5) rewrite_locals(env, thread);
    else if (kind < 7) pop_if_pure(thread);
    else T(NotifyFramePop, thread, detail % 3);
    MUST(ResumeThread, thread);
  } else if (kind < 12) {
    for_a_moment(kEvents[detail % 5], kind == 11 && detail % 3 == 0 ? NULL : thread);
  } else if (kind < 14) {
    jint count;
    jmethodID *methods;
    jvmtiLineNumberEntry *lines;
    T(GetClassMethods, type, &count, &methods);
    jmethodID method = methods[detail % count];
    if (!T(GetLineNumberTable, method, &count, &lines)) T(SetBreakpoint, method, lines[detail / 16 % count].start_location);
  } else if (kind == 14) {
    jfieldID field = J(GetStaticFieldID, type, "shared", "I");
    MUST(SetFieldModificationWatch, type, field);
    usleep(500);
    MUST(ClearFieldModificationWatch, type, field);
  } else {
    MUST(RetransformClasses, 1, &type);
  }
}

NATIVE(jboolean, sawEvents) { return events > 0; }

static void JNICALL on_any(void) { events++; }

CALLBACK(on_breakpoint, jmethodID method, jlocation location) {
  T(ClearBreakpoint, method, location);
  rewrite_locals(env, thread);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  jvmtiCapabilities wanted = {
      .can_suspend = 1, .can_access_local_variables = 1, .can_pop_frame = 1, .can_get_line_numbers = 1, .can_retransform_classes = 1,
      .can_generate_single_step_events = 1, .can_generate_breakpoint_events = 1, .can_generate_method_entry_events = 1,
      .can_generate_method_exit_events = 1, .can_generate_exception_events = 1, .can_generate_frame_pop_events = 1,
      .can_generate_field_modification_events = 1, .can_support_virtual_threads = 1};
  void *any = on_any;
  jvmtiEventCallbacks callbacks = {.SingleStep = any, .MethodEntry = any, .MethodExit = any, .Exception = any, .ExceptionCatch = any,
                                   .FramePop = any, .FieldModification = any, .Breakpoint = on_breakpoint};
  if (start_agent(vm, wanted, callbacks)) return JNI_ERR;
  ENABLE(BREAKPOINT, NULL);
  ENABLE(FRAME_POP, NULL);
  ENABLE(FIELD_MODIFICATION, NULL);
  return JNI_OK;
}
