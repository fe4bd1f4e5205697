/* Native half of StackRoots.java. */
#include "agent.h"

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_StackRoots_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)

enum { SOUGHT = 1, OWNER };

static struct { int on_owner, other, jni_locals; jmethodID method; } seen;

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag, jlong referrer_class_tag,
                                 jlong size, jlong *tag, jlong *referrer_tag, jint length, void *data) {
  if (class_tag == SOUGHT && kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL && info->stack_local.thread_tag == OWNER) {
    seen.on_owner++;
    seen.method = info->stack_local.method;
  } else if (class_tag == SOUGHT) {
    seen.other++;
  }
  seen.jni_locals += kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL && *tag == OWNER && info->jni_local.thread_tag == OWNER;
  return JVMTI_VISIT_OBJECTS;
}

static void walk(jthread owner) {
  memset(&seen, 0, sizeof seen);
  MUST(SetTag, owner, OWNER);
  MUST(FollowReferences, 0, NULL, NULL, &(jvmtiHeapCallbacks) {.heap_reference_callback = on_reference}, NULL);
  MUST(SetTag, owner, 0);
}

NATIVE(jstring, rootsOf, jclass type, jthread owner) {
  MUST(SetTag, type, SOUGHT);
  walk(owner);
  MUST(SetTag, type, 0);
  char text[100];
  sprintf(text, " %d on its stack, in %s, and %d elsewhere", seen.on_owner, method_name(seen.method), seen.other);
  return J(NewStringUTF, text);
}

NATIVE(jint, jniLocalsOf, jthread thread) {
  walk(thread);
  return seen.jni_locals;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  jvmtiCapabilities wanted = {.can_tag_objects = 1, .can_support_virtual_threads = 1};
  return start_agent(vm, wanted, (jvmtiEventCallbacks) {});
}
