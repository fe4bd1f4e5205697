/* Native half of Scale.java. */
#include <jni.h>
#include <stdlib.h>
#include <sys/resource.h>

static jlong micros_of(int who) {
  struct rusage usage;
  getrusage(who, &usage);
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000L + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
}

JNIEXPORT jlong JNICALL Java_Scale_processNanos(JNIEnv *env, jclass self) {
  return 1000 * (micros_of(RUSAGE_SELF) + micros_of(RUSAGE_CHILDREN));
}

JNIEXPORT void JNICALL Java_Scale_holdReferences(JNIEnv *env, jclass self, jint count, jobject meanwhile) {
  jobject *locals = calloc(3 * (size_t) count, sizeof *locals), *globals = locals + count, *weaks = globals + count;
  for (jint i = 0; i < count; i++) {
    locals[i] = (*env)->NewByteArray(env, 8);
    globals[i] = (*env)->NewGlobalRef(env, locals[i]);
    weaks[i] = (*env)->NewWeakGlobalRef(env, locals[i]);
  }
  (*env)->CallVoidMethod(env, meanwhile, (*env)->GetMethodID(env, (*env)->GetObjectClass(env, meanwhile), "run", "()V"));
  for (jint i = 0; i < count; i++) {
    if (!(*env)->IsSameObject(env, globals[i], weaks[i])) (*env)->FatalError(env, "a reference has changed");
    (*env)->DeleteLocalRef(env, locals[i]);
    (*env)->DeleteGlobalRef(env, globals[i]);
    (*env)->DeleteWeakGlobalRef(env, weaks[i]);
  }
  free(locals);
}
