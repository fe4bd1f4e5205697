#include <jni.h>

JNIEXPORT void JNICALL Java_SettledFields_setNatively(JNIEnv* env, jclass owner, jobject holder, jint value) {
  jclass type = (*env)->GetObjectClass(env, holder);
  (*env)->SetIntField(env, holder, (*env)->GetFieldID(env, type, "byJni", "I"), value);
  (*env)->SetStaticIntField(env, owner, (*env)->GetStaticFieldID(env, owner, "staticByJni", "I"), value);
}
