/* Native half of AddedMethods.java. */
#include "agent.h"

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_AddedMethods_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)

NATIVE(jstring, redefine, jclass type, jbyteArray bytes) {
  jvmtiClassDefinition definition = {type, J(GetArrayLength, bytes), (unsigned char *) J(GetByteArrayElements, bytes, NULL)};
  return J(NewStringUTF, error_name(T(RedefineClasses, 1, &definition)));
}

NATIVE(jstring, methodsOf, jclass type) {
  char names[200] = "";
  jint count;
  jmethodID *methods;
  MUST(GetClassMethods, type, &count, &methods);
  for (int i = 0; i < count; i++) strcat(strcat(names, method_name(methods[i])), " ");
  return J(NewStringUTF, names);
}

NATIVE(jint, callFromC, jclass type, jstring name) {
  return J(CallStaticIntMethod, type, J(GetStaticMethodID, type, J(GetStringUTFChars, name, NULL), "()I"));
}

static jint JNICALL add_three(JNIEnv *env, jobject self, jint n) { return n + 3; }

NATIVE(jint, register, jclass type) { return J(RegisterNatives, type, &(JNINativeMethod) {"registered", "(I)I", add_three}, 1); }
NATIVE(jint, 00024Natives_byName, jint n) { return n + 1; }
NATIVE(jint, 00024Natives_neverCalled, jint n) { return n + 2; }

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  if (start_agent(vm, (jvmtiCapabilities) {.can_redefine_classes = 1, .can_set_native_method_prefix = 1}, (jvmtiEventCallbacks) {})) return JNI_ERR;
  return T(SetNativeMethodPrefix, "wrapped$");
}
