#include <jvmti.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static atomic_bool has_heard;

static void JNICALL on_prepare(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass type) {
  char *name;
  (*jvmti)->GetClassSignature(jvmti, type, &name, NULL);
  if (strcmp(name, "LSlowPreparation$Late;") == 0) {
    usleep(200000);
    has_heard = 1;
  }
  (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
}

JNIEXPORT jboolean JNICALL Java_SlowPreparation_hasHeard(JNIEnv *env, jclass self) { return has_heard; }

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  jvmtiEnv *jvmti;
  (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_21);
  jvmtiEventCallbacks callbacks = {.ClassPrepare = on_prepare};
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  return (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, NULL);
}
