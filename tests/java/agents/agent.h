/* What the agents of this group share. They print what they learn, and never deallocate. */
#include <jvmti.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define J(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define T(function, ...) (*jvmti)->function(jvmti __VA_OPT__(, ) __VA_ARGS__)
#define SAY(pattern, ...) dprintf(1, pattern "\n" __VA_OPT__(, ) __VA_ARGS__)
/* Prints a call and its error. */
#define TRY(function, ...) \
  SAY("%s(%s): %s", #function, #__VA_ARGS__, error_name(T(function, __VA_ARGS__)))
/* The same, but only if it fails. */
#define MUST(function, ...)                                \
  ({                                                       \
    jvmtiError e = T(function, __VA_ARGS__);               \
    if (e) SAY("%s failed: %s", #function, error_name(e)); \
  })
#define ENABLE(event, thread) \
  MUST(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_##event, thread)
#define DISABLE(event, thread) \
  MUST(SetEventNotificationMode, JVMTI_DISABLE, JVMTI_EVENT_##event, thread)
#define CALLBACK(name, ...) \
  static void JNICALL name(jvmtiEnv* jvmti, JNIEnv* env, jthread thread __VA_OPT__(, ) __VA_ARGS__)

static jvmtiEnv* jvmti;
static JavaVM* java_vm;

static const char* error_name(jvmtiError error) {
  char* name;
  T(GetErrorName, error, &name);
  return name + strlen("JVMTI_ERROR_");
}

static const char* method_name(jmethodID method) {
  char* name = "none";
  if (method) MUST(GetMethodName, method, &name, NULL, NULL);
  return name;
}

static const char* class_name(jclass type) {
  char* name = "none";
  if (type) MUST(GetClassSignature, type, &name, NULL);
  return name;
}

static const char* thread_name(jthread thread) {
  jvmtiThreadInfo info = {"none"};
  if (thread) MUST(GetThreadInfo, thread, &info);
  return info.name;
}

static const char* text_of(JNIEnv* env, jobject object) {
  if (!object) return "null";
  jmethodID to_string =
      J(GetMethodID, J(FindClass, "java/lang/Object"), "toString", "()Ljava/lang/String;");
  return J(GetStringUTFChars, J(CallObjectMethod, object, to_string), NULL);
}

static jmethodID find_method(jclass type, const char* name) {
  jint count;
  jmethodID* methods;
  MUST(GetClassMethods, type, &count, &methods);
  for (int i = 0; i < count; i++)
    if (!strcmp(method_name(methods[i]), name)) return methods[i];
  return NULL;
}

static jint start_agent(JavaVM* vm, jvmtiCapabilities wanted, jvmtiEventCallbacks callbacks) {
  java_vm = vm;
  return (*vm)->GetEnv(vm, (void**)&jvmti, JVMTI_VERSION) || T(AddCapabilities, &wanted) ||
                 T(SetEventCallbacks, &callbacks, sizeof callbacks)
             ? JNI_ERR
             : JNI_OK;
}
