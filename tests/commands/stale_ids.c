/* Native half of StaleIds.java. */
#include <jvmti.h>
#include <stdio.h>

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_StaleIds_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)

static jvmtiEnv *jvmti;

NATIVE(jlong, methodId, jclass type) { return (jlong) (*env)->GetStaticMethodID(env, type, "work", "()I"); }
NATIVE(jlong, fieldId, jclass type) { return (jlong) (*env)->GetStaticFieldID(env, type, "state", "I"); }
NATIVE(jint, callWithoutClass, jlong method) { return (*env)->CallStaticIntMethod(env, NULL, (jmethodID) method); }
NATIVE(jint, readWithoutClass, jlong field) { return (*env)->GetStaticIntField(env, NULL, (jfieldID) field); }
NATIVE(jobject, reflectMethod, jlong method) { return (*env)->ToReflectedMethod(env, self, (jmethodID) method, JNI_TRUE); }
NATIVE(jobject, reflectField, jlong field) { return (*env)->ToReflectedField(env, self, (jfieldID) field, JNI_TRUE); }

NATIVE(jclass, ownerOrNull, jlong method) {
  jclass owner = NULL;
  jvmtiError error = (*jvmti)->GetMethodDeclaringClass(jvmti, (jmethodID) method, &owner);
  if (error != JVMTI_ERROR_NONE && error != JVMTI_ERROR_INVALID_METHODID) (*env)->FatalError(env, "another error");
  return owner;
}

static jstring JNICALL describe(JNIEnv *env, jclass self, jlong method, jlong field, jclass type) {
  char *method_name, *field_name, text[100];
  jvmtiError error;
  if ((error = (*jvmti)->GetMethodName(jvmti, (jmethodID) method, &method_name, NULL, NULL))) (*jvmti)->GetErrorName(jvmti, error, &method_name);
  if ((error = (*jvmti)->GetFieldName(jvmti, type, (jfieldID) field, &field_name, NULL, NULL))) (*jvmti)->GetErrorName(jvmti, error, &field_name);
  snprintf(text, sizeof text, "%s %s", method_name, field_name);
  return (*env)->NewStringUTF(env, text);
}

NATIVE(void, registerDescribe) {
  (*env)->RegisterNatives(env, self, &(JNINativeMethod) {"describe", "(JJLjava/lang/Class;)Ljava/lang/String;", describe}, 1);
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
  return (*vm)->GetEnv(vm, (void **) &jvmti, JVMTI_VERSION) == JNI_OK ? JNI_VERSION_24 : JNI_ERR;
}
