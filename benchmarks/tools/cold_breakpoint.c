/* An agent that sets a breakpoint in a method of String that the benchmarks never call.
 *
 *   cc -shared -fPIC -I$JAVA_HOME/include -I$JAVA_HOME/include/linux cold_breakpoint.c -o libcold.so
 */
#include <jvmti.h>

static void JNICALL set_breakpoint(jvmtiEnv *jvmti, JNIEnv *env, jthread thread) {
  jclass string = (*env)->FindClass(env, "java/lang/String");
  jmethodID cold = (*env)->GetMethodID(env, string, "describeConstable", "()Ljava/util/Optional;");
  if ((*jvmti)->SetBreakpoint(jvmti, cold, 0)) (*env)->FatalError(env, "the breakpoint was refused");
}

static void JNICALL on_breakpoint(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jmethodID method, jlocation at) {
  (*env)->FatalError(env, "the method is not cold");
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  jvmtiEnv *jvmti;
  jvmtiCapabilities wanted = {.can_generate_breakpoint_events = 1};
  jvmtiEventCallbacks callbacks = {.VMInit = set_breakpoint, .Breakpoint = on_breakpoint};
  return (*vm)->GetEnv(vm, (void **) &jvmti, JVMTI_VERSION) || (*jvmti)->AddCapabilities(jvmti, &wanted) ||
         (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
         (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL) ||
         (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_BREAKPOINT, NULL);
}
