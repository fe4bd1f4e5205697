// An agent that hears of collections and, if its option says so, of classes.
#include <jvmti.h>

static void on_collection(jvmtiEnv* tool) {}

static void on_class(jvmtiEnv* tool, JNIEnv* env, jthread thread, jclass type) {}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* option, void* reserved) {
  jvmtiEnv* tool;
  (*vm)->GetEnv(vm, (void**)&tool, JVMTI_VERSION);
  jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = on_collection};
  if (option != NULL) callbacks.ClassLoad = on_class;
  return (*tool)->SetEventCallbacks(tool, &callbacks, sizeof callbacks);
}
