// The native methods of Metadata.java.
#include <jni.h>

// Each overload of Natives.call binds to this.
JNIEXPORT void JNICALL Java_Natives_call(JNIEnv *env, jclass type) {}

JNIEXPORT jint JNICALL Java_Metadata_countGlobalReferences(JNIEnv *env, jclass type) {
  jint count = 0;
  while ((*env)->NewGlobalRef(env, type) != NULL) count++;
  return count;
}
