/* Native half of FrozenLocks.java. */
#include <jni.h>

JNIEXPORT void JNICALL Java_FrozenLocks_enter(JNIEnv *env, jclass self, jobject lock) { (*env)->MonitorEnter(env, lock); }
JNIEXPORT void JNICALL Java_FrozenLocks_exit(JNIEnv *env, jclass self, jobject lock) { (*env)->MonitorExit(env, lock); }
