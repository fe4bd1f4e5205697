/* The agent of AgentEvents.java. */
#include <jvmti.h>
#include <stdatomic.h>
#include <stdlib.h>

#define MUST(function, ...) if ((*jvmti)->function(jvmti, __VA_ARGS__) != JVMTI_ERROR_NONE) abort()

static jvmtiEnv *jvmti;
static atomic_int event_count;
static jmethodID stepped_method;
static jlocation stepped_place;

static void JNICALL on_data_dump(jvmtiEnv *own) { event_count++; }

static void JNICALL on_step(jvmtiEnv *own, JNIEnv *env, jthread thread, jmethodID method, jlocation place) {
  if (method == stepped_method && place == stepped_place && event_count++ == 0) MUST(ForceEarlyReturnInt, thread, 100);
}

static void JNICALL on_allocation(jvmtiEnv *own, JNIEnv *env, jthread thread, jobject object, jclass type, jlong size) {
  char *name;
  MUST(GetClassSignature, type, &name, NULL);
  event_count += name[0] == '[' && name[1] == 'J';
  MUST(Deallocate, (unsigned char *) name);
}

JNIEXPORT void JNICALL Java_AgentEvents_toggleBreakpoint(JNIEnv *env, jclass self, jobject method, jint times) {
  const jmethodID id = (*env)->FromReflectedMethod(env, method);
  while (times-- > 0) {
    MUST(SetBreakpoint, id, 0);
    MUST(ClearBreakpoint, id, 0);
  }
}

JNIEXPORT void JNICALL Java_AgentEvents_forceReturnAt(JNIEnv *env, jclass self, jobject method, jint bci) {
  jthread thread;
  stepped_method = (*env)->FromReflectedMethod(env, method);
  stepped_place = bci;
  MUST(GetCurrentThread, &thread);
  MUST(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_SINGLE_STEP, thread);
}

JNIEXPORT void JNICALL Java_AgentEvents_countAllocations(JNIEnv *env, jclass self) {
  MUST(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_VM_OBJECT_ALLOC, NULL);
}

JNIEXPORT jint JNICALL Java_AgentEvents_takeEventCount(JNIEnv *env, jclass self) { return atomic_exchange(&event_count, 0); }

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  const jvmtiCapabilities wanted = {.can_generate_breakpoint_events = 1, .can_generate_single_step_events = 1,
                                    .can_force_early_return = 1, .can_generate_vm_object_alloc_events = 1};
  const jvmtiEventCallbacks callbacks = {.DataDumpRequest = on_data_dump, .SingleStep = on_step, .VMObjectAlloc = on_allocation};
  if ((*vm)->GetEnv(vm, (void **) &jvmti, JVMTI_VERSION) != JNI_OK) return JNI_ERR;
  MUST(AddCapabilities, &wanted);
  MUST(SetEventCallbacks, &callbacks, sizeof callbacks);
  MUST(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_DATA_DUMP_REQUEST, NULL);
  return JNI_OK;
}
