// One thread creates the VM, while another attaches as soon as it is told that there is one.
#include <jni.h>
#include <pthread.h>
#include <stdio.h>

static void *attach_at_once(void *unused) {
  JavaVM *vm;
  JNIEnv *env;
  jsize count = 0;
  while (count == 0) JNI_GetCreatedJavaVMs(&vm, 1, &count);
  printf("attached %d\n", (*vm)->AttachCurrentThread(vm, (void **)&env, NULL));
  (*vm)->DetachCurrentThread(vm);
  return unused;
}

int main(void) {
  pthread_t other;
  pthread_create(&other, NULL, attach_at_once, NULL);
  JavaVM *vm;
  JNIEnv *env;
  JavaVMInitArgs arguments = {.version = JNI_VERSION_21};
  if (JNI_CreateJavaVM(&vm, (void **)&env, &arguments) != JNI_OK) return 1;
  pthread_join(other, NULL);
  return (*vm)->DestroyJavaVM(vm);
}
