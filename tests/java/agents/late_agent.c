/* Native half of LateAgent.java. */
#include "agent.h"

static jint seen_argument;

CALLBACK(on_breakpoint, jmethodID method, jlocation location) {
  MUST(GetLocalInt, thread, 0, 1, &seen_argument);
  MUST(ClearBreakpoint, method, location);
}

JNIEXPORT jboolean JNICALL Java_LateAgent_breakIn(JNIEnv *env, jclass self, jclass type, jstring name) {
  if (T(AddCapabilities, &(jvmtiCapabilities) {.can_generate_breakpoint_events = 1, .can_access_local_variables = 1})) return JNI_FALSE;
  ENABLE(BREAKPOINT, NULL);
  MUST(SetBreakpoint, find_method(type, text_of(env, name)), 0);
  return JNI_TRUE;
}

JNIEXPORT jint JNICALL Java_LateAgent_seenArgument(JNIEnv *env, jclass self) { return seen_argument; }

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved) {
  SAY("attached with %s", options);
  return strcmp(options, "stay") ? 7 : start_agent(vm, (jvmtiCapabilities) {0}, (jvmtiEventCallbacks) {.Breakpoint = on_breakpoint});
}
