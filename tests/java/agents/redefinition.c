/* Native half of Redefinition.java. */
#define _GNU_SOURCE
#include "agent.h"

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_Redefinition_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)

static jvmtiEnv *plain;  /* It cannot retransform, so it comes first, though it was made second. */
static char retransformer_mark = 'a';
static int early_classes;

NATIVE(jstring, redefine, jclass type, jbyteArray bytes) {
  jvmtiClassDefinition definition = {type, J(GetArrayLength, bytes), (unsigned char *) J(GetByteArrayElements, bytes, NULL)};
  return J(NewStringUTF, error_name(T(RedefineClasses, 1, &definition)));
}

NATIVE(jstring, retransform, jclass type, jchar mark) {
  retransformer_mark = mark;
  return J(NewStringUTF, error_name(T(RetransformClasses, 1, &type)));
}

/* The id is from before any redefinition. */
NATIVE(jobject, callFromC, jobject receiver) {
  static jmethodID version;
  if (!version) version = J(GetMethodID, J(GetObjectClass, receiver), "version", "()Ljava/lang/String;");
  return J(CallObjectMethod, receiver, version);
}

static jmethodID _Atomic last_obsolete;

/* Its version may have been unloaded. */
NATIVE(jboolean, lastObsoleteIsRunningOrInvalid) {
  char *name;
  jvmtiError error = T(GetMethodName, last_obsolete, &name, NULL, NULL);
  return error ? error == JVMTI_ERROR_INVALID_METHODID : !strcmp(name, "running");
}

NATIVE(jobject, reflectLastObsolete, jclass type) { return J(ToReflectedMethod, type, last_obsolete, JNI_TRUE); }

NATIVE(jboolean, callerIsObsolete) {
  jvmtiFrameInfo caller;
  jboolean is_obsolete;
  MUST(GetFrameLocation, NULL, 1, &caller.method, &caller.location);
  MUST(IsMethodObsolete, caller.method, &is_obsolete);
  if (is_obsolete) last_obsolete = caller.method;
  return is_obsolete;
}

static void JNICALL on_class_file(jvmtiEnv *own, JNIEnv *env, jclass redefined, jobject loader, const char *name, jobject domain,
                                  jint size, const unsigned char *bytes, jint *new_size, unsigned char **new_bytes) {
  early_classes += name && !strcmp(name, "java/lang/String");
  if (!name || strcmp(name, "Redefinition$Marked")) return;
  MUST(Allocate, *new_size = size, new_bytes);
  char *marks = (char *) memmem(memcpy(*new_bytes, bytes, size), size, "marks:", 6) + 6;
  SAY("%s sees %.2s, redefining %d, with a loader %d", own == plain ? "plain" : "retransformer", marks, redefined != NULL, loader && domain);
  if (own == plain) marks[0] = 'p';
  else marks[1] = retransformer_mark;
}

NATIVE(void, transformAtLoad) {
  SAY("saw String load %d times", early_classes);
  (*java_vm)->GetEnv(java_vm, (void **) &plain, JVMTI_VERSION);
  (*plain)->SetEventCallbacks(plain, &(jvmtiEventCallbacks) {.ClassFileLoadHook = on_class_file}, sizeof(jvmtiEventCallbacks));
  (*plain)->SetEventNotificationMode(plain, JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  jvmtiCapabilities wanted = {.can_redefine_classes = 1, .can_retransform_classes = 1, .can_generate_all_class_hook_events = 1,
                              .can_generate_early_class_hook_events = 1, .can_generate_early_vmstart = 1};
  if (start_agent(vm, wanted, (jvmtiEventCallbacks) {.ClassFileLoadHook = on_class_file})) return JNI_ERR;
  ENABLE(CLASS_FILE_LOAD_HOOK, NULL);
  return JNI_OK;
}
