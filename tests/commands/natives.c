// Each overload of Natives.call binds to this.
#include <jni.h>

JNIEXPORT void JNICALL Java_Natives_call(JNIEnv *env, jclass type) {}
