/* Native half of ClassEvents.java. */
#include <stdlib.h>

#include "agent.h"

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_ClassEvents_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)

static atomic_int early_files, early_loads, early_preparations, early_threads;
static _Thread_local jvmtiClassDefinition file;

static int is_starting(void) {
  jvmtiPhase phase;
  MUST(GetPhase, &phase);
  return phase == JVMTI_PHASE_START;
}

static void JNICALL on_class_file(jvmtiEnv *own, JNIEnv *env, jclass redefined, jobject loader, const char *name, jobject domain,
                                  jint size, const unsigned char *bytes, jint *new_size, unsigned char **new_bytes) {
  if (!name) return;
  early_files += is_starting() && !strcmp(name, "java/lang/invoke/MethodHandleStatics");
  if (!strstr(name, "ClassEvents$Re")) return;
  SAY("its file, redefining %d", redefined != NULL);
  if (!redefined) file = (jvmtiClassDefinition) {NULL, size, memcpy(malloc(size), bytes, size)};
}

CALLBACK(on_load, jclass type) {
  early_loads += is_starting() && !strcmp(class_name(type), "Ljava/lang/invoke/MethodHandleStatics;");
  if (strstr(class_name(type), "$Retransformed")) MUST(RetransformClasses, 1, &type);
  file.klass = type;
  if (strstr(class_name(type), "$Redefined")) MUST(RedefineClasses, 1, &file);
}

CALLBACK(on_prepare, jclass type) {
  early_preparations += is_starting() && !strcmp(class_name(type), "Ljava/lang/invoke/MethodHandleStatics;");
  if (strstr(class_name(type), "ClassEvents$Re")) SAY("%s is prepared", class_name(type));
}

CALLBACK(on_thread) { early_threads += is_starting(); }

/* A new thread may be slow to run, so this holds the start phase open for it. */
static void JNICALL on_modules_started(jvmtiEnv *own, JNIEnv *env) {
  for (int waits = 0; early_threads == 0 && waits < 500; waits++) usleep(10000);
}

NATIVE(void, sayWhatStartedEarly) {
  SAY("early: %d file, %d load, %d preparation, threads %d", early_files, early_loads, early_preparations, early_threads > 0);
}

NATIVE(jstring, redefine, jclass type, jbyteArray bytes) {
  jvmtiClassDefinition definition = {type, J(GetArrayLength, bytes), (unsigned char *) J(GetByteArrayElements, bytes, NULL)};
  return J(NewStringUTF, error_name(T(RedefineClasses, 1, &definition)));
}

NATIVE(void, askOddThings, jclass pool, jclass wide) {
  jint count;
  jfieldID *fields;
  MUST(GetClassFields, pool, &count, &fields);
  SAY("ConstantPool has %d fields", count);
  TRY(GetTag, NULL, NULL);
  jmethodID method = find_method(wide, "wide");
  TRY(SetBreakpoint, method, 1); /* An operand. */
  TRY(ClearBreakpoint, method, 1);
  TRY(SetBreakpoint, method, 4);
  jvmtiEnv *second;
  (*java_vm)->GetEnv(java_vm, (void **) &second, JVMTI_VERSION);
  SAY("a second sampler: %s", error_name((*second)->AddCapabilities(second, &(jvmtiCapabilities) {.can_generate_sampled_object_alloc_events = 1})));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  if (start_agent(vm, (jvmtiCapabilities) {}, (jvmtiEventCallbacks) {.VMStart = on_modules_started})) return JNI_ERR;
  ENABLE(VM_START, NULL);
  jvmtiCapabilities wanted = {.can_generate_early_vmstart = 1, .can_generate_all_class_hook_events = 1, .can_redefine_classes = 1,
                              .can_retransform_classes = 1, .can_tag_objects = 1, .can_generate_breakpoint_events = 1,
                              .can_generate_sampled_object_alloc_events = 1};
  jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class_file, .ClassLoad = on_load, .ClassPrepare = on_prepare, .ThreadStart = on_thread};
  if (start_agent(vm, wanted, callbacks)) return JNI_ERR;
  ENABLE(CLASS_FILE_LOAD_HOOK, NULL);
  ENABLE(CLASS_LOAD, NULL);
  ENABLE(CLASS_PREPARE, NULL);
  ENABLE(THREAD_START, NULL);
  return JNI_OK;
}
