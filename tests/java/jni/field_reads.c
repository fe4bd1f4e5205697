/* Native half of FieldReads.java. */
#include <jni.h>

JNIEXPORT jint JNICALL Java_FieldReads_countWrong(JNIEnv *env, jclass self, jobject holder, jint repeats) {
  const jclass type = (*env)->GetObjectClass(env, holder);
  const jfieldID shared = (*env)->GetStaticFieldID(env, type, "shared", "J");
  const jfieldID number = (*env)->GetFieldID(env, type, "number", "I");
  const jfieldID fraction = (*env)->GetFieldID(env, type, "fraction", "D");
  const jobject references[] = {holder, (*env)->NewGlobalRef(env, holder), (*env)->NewWeakGlobalRef(env, holder)};
  jint wrong = 0;
  for (jint i = 0; i < 3 * repeats; i++) {
    wrong += (*env)->GetStaticLongField(env, type, shared) != 1L << 40;
    wrong += (*env)->GetIntField(env, references[i % 3], number) != 7;
    wrong += (*env)->GetDoubleField(env, references[i % 3], fraction) != 0.5;
  }
  (*env)->DeleteGlobalRef(env, references[1]);
  (*env)->DeleteWeakGlobalRef(env, references[2]);
  return wrong;
}
