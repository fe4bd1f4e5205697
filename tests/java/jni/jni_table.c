/* Native half of JniTable.java. */
#include <jni.h>
#include <stdio.h>

#define J(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)
#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_JniTable_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)
#define EACH_TYPE(X) X(Boolean, jboolean, "Z") X(Byte, jbyte, "B") X(Char, jchar, "C") X(Short, jshort, "S") \
                     X(Int, jint, "I") X(Long, jlong, "J") X(Float, jfloat, "F") X(Double, jdouble, "D")

NATIVE(jint, emptySlots) {
    void *const *slots = (void *const *) *env;
    jint empty = 0;
    for (size_t i = 4; i < sizeof **env / sizeof *slots; i++) empty += slots[i] == NULL;
    return empty;
}

/* Each value goes from a field through a call and a static field to another field. */
NATIVE(void, copyEveryType, jclass type, jobject from, jobject to) {
#define COPY(Name, Type, letter) { \
        jfieldID field = J(GetFieldID, type, letter, letter), shared = J(GetStaticFieldID, type, "s" letter, letter); \
        jmethodID echo = J(GetMethodID, type, "echo", "(" letter ")" letter); \
        J(SetStatic##Name##Field, type, shared, J(Call##Name##Method, from, echo, J(Get##Name##Field, from, field))); \
        J(Set##Name##Field, to, field, J(GetStatic##Name##Field, type, shared)); \
    }
    EACH_TYPE(COPY)
}

NATIVE(jobjectArray, reverseEveryArray, jobjectArray arrays) {
    jobjectArray results = J(NewObjectArray, 9, J(FindClass, "java/lang/Object"), J(NewStringUTF, "initial"));
    jsize next = 0;
#define REVERSE(Name, Type, letter) { \
        jarray from = J(GetObjectArrayElement, arrays, next); \
        jsize length = J(GetArrayLength, from); \
        jarray to = J(New##Name##Array, length); \
        Type *elements = J(Get##Name##ArrayElements, from, NULL); \
        for (jsize i = 0; i < length; i++) J(Set##Name##ArrayRegion, to, length - 1 - i, 1, &elements[i]); \
        J(Release##Name##ArrayElements, from, elements, JNI_ABORT); \
        J(SetObjectArrayElement, results, next++, to); \
    }
    EACH_TYPE(REVERSE)
    return results;
}

NATIVE(jstring, callThrough, jobject target, jclass declarer) {
    return J(CallObjectMethod, target, J(GetMethodID, declarer, "name", "()Ljava/lang/String;"));
}

NATIVE(jobject, throughIds, jobject member, jboolean is_field) {
    jmethodID get_holder = J(GetMethodID, J(GetObjectClass, member), "getDeclaringClass", "()Ljava/lang/Class;");
    jclass holder = J(CallObjectMethod, member, get_holder);
    return is_field ? J(ToReflectedField, holder, J(FromReflectedField, member), JNI_FALSE)
                    : J(ToReflectedMethod, holder, J(FromReflectedMethod, member), JNI_FALSE);
}

NATIVE(jclass, define, jstring name, jobject loader, jbyteArray bytes) {
    jbyte copy[4096];
    char text[64] = "";
    jsize length = J(GetArrayLength, bytes);
    J(GetByteArrayRegion, bytes, 0, length, copy);
    if (name) J(GetStringUTFRegion, name, 0, J(GetStringLength, name), text);
    return J(DefineClass, name ? text : NULL, loader, copy, length);
}

NATIVE(jclass, find, jstring name) {
    char text[64] = "";
    J(GetStringUTFRegion, name, 0, J(GetStringLength, name), text);
    return J(FindClass, text);
}

NATIVE(jobject, allocate, jclass type) { return J(AllocObject, type); }
NATIVE(jobject, moduleOf, jclass type) { return J(GetModule, type); }

NATIVE(jstring, relations, jclass one, jclass other) {
    char text[] = {J(IsAssignableFrom, one, other) ? 'a' : '-', J(IsSameObject, J(GetSuperclass, one), other) ? 's' : '-', 0};
    return J(NewStringUTF, text);
}

NATIVE(jstring, region, jstring text, jint start, jint length) {
    jchar units[16];
    J(GetStringRegion, text, start, length, units);
    if (J(ExceptionCheck)) return NULL;
    const jchar *whole = J(GetStringChars, text, NULL);
    units[length] = whole[3];
    units[length + 1] = (jchar) J(GetStringUTFLengthAsLong, text);
    J(ReleaseStringChars, text, whole);
    return J(NewString, units, length + 2);
}

NATIVE(jint, rebound) { return 0; }
static jint one(JNIEnv *env, jclass self) { return 1; }
static jint two(JNIEnv *env, jclass self) { return 2; }

NATIVE(void, bind, jint which) {
    JNINativeMethod method = {"rebound", "()I", which == 1 ? one : two};
    which == 0 ? J(UnregisterNatives, self) : J(RegisterNatives, self, &method, 1);
}

NATIVE(void, misuse, jint how) {
    JNINativeMethod absent = {"absent", "()I", one}, not_native = {"main", "([Ljava/lang/String;)V", one};
    switch (how) {
    case 0: J(RegisterNatives, self, &absent, 1); break;
    case 1: J(RegisterNatives, self, &not_native, 1); break;
    case 2: J(GetFieldID, self, "absent", "I"); break;
    case 3: J(NewIntArray, -1); break;
    case 4: J(NewLongArray, 1 << 30); break;
    case 5: J(GetObjectArrayElement, J(NewObjectArray, 1, self, NULL), 1); break;
    case 6: J(ThrowNew, J(FindClass, "java/io/EOFException"), NULL); break;
    }
}

/* Each deleted reference is older than a live one, as when C code walks a list. */
NATIVE(jint, churn, jint rounds) {
    jobject previous = NULL;
    jint made = 0;
    for (; made < rounds; made++) {
        jobject next = made % 10000 == 0 ? J(NewByteArray, 1 << 18) : J(NewLocalRef, self);
        if (!next) break;
        J(DeleteLocalRef, previous);
        previous = next;
    }
    return made;
}
