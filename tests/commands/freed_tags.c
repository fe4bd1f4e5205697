/* Native half of FreedTags.java. The VM's own thread is held up in the event of one object, so only
   the thread that asks can post the others. */
#include <jvmti.h>
#include <stdatomic.h>
#include <unistd.h>

enum { GARBAGE = 1, OBSTACLE };

static jvmtiEnv *jvmti;
static atomic_int freed, is_held_up, is_answered;

static void JNICALL on_free(jvmtiEnv *own, jlong tag) {
  freed += tag == GARBAGE;
  if (tag != OBSTACLE) return;
  is_held_up = 1;
  while (!is_answered) usleep(1000);
}

static void discard(JNIEnv *env, jlong tag, int count, int is_forced) {
  while (count-- > 0) {
    jobject object = (*env)->NewByteArray(env, 1);
    (*jvmti)->SetTag(jvmti, object, tag);
    (*env)->DeleteLocalRef(env, object);
  }
  if (is_forced) {
    (*jvmti)->ForceGarbageCollection(jvmti);
  } else {
    const jclass system = (*env)->FindClass(env, "java/lang/System");
    (*env)->CallStaticVoidMethod(env, system, (*env)->GetStaticMethodID(env, system, "gc", "()V"));
  }
}

JNIEXPORT jint JNICALL Java_FreedTags_heardOf(JNIEnv *env, jclass self, jint count, jboolean is_forced) {
  discard(env, OBSTACLE, 1, 0);
  while (!is_held_up) usleep(1000);
  discard(env, GARBAGE, count, is_forced);
  if (!is_forced) (*jvmti)->GetObjectsWithTags(jvmti, 1, &(jlong) {GARBAGE}, &count, NULL, NULL);
  const int heard = freed;
  is_answered = 1;
  return heard;
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
  const int has_failed = (*vm)->GetEnv(vm, (void **) &jvmti, JVMTI_VERSION) ||
      (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities) {.can_tag_objects = 1, .can_generate_object_free_events = 1}) ||
      (*jvmti)->SetEventCallbacks(jvmti, &(jvmtiEventCallbacks) {.ObjectFree = on_free}, sizeof(jvmtiEventCallbacks)) ||
      (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_OBJECT_FREE, NULL);
  return has_failed ? JNI_ERR : JNI_VERSION_24;
}
