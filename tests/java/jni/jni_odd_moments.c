#include <jni.h>
#include <pthread.h>
#include <stdio.h>

#define J(name, ...) (*env)->name(env, __VA_ARGS__)

JNIEXPORT jstring Java_JniAtOddMoments_describeUnconstructedString(JNIEnv *env, jclass unused) {
    jstring blank = J(AllocObject, J(FindClass, "java/lang/String"));
    const jchar *units = J(GetStringChars, blank, NULL);
    const char *bytes = J(GetStringUTFChars, blank, NULL);
    char text[80];
    snprintf(text, sizeof text, "lengths %d %d, copies %d %d", J(GetStringLength, blank), J(GetStringUTFLength, blank), units != NULL, bytes != NULL);
    J(ReleaseStringChars, blank, units);
    J(ReleaseStringUTFChars, blank, bytes);
    return J(NewStringUTF, text);
}

struct Call {
    JavaVM *vm;
    jclass type;
    jmethodID method;
    jint result;
};

static void *attach_and_call(void *argument) {
    struct Call *call = argument;
    JNIEnv *env;
    (*call->vm)->AttachCurrentThread(call->vm, (void **) &env, NULL);
    call->result = J(CallStaticIntMethod, call->type, call->method);
    (*call->vm)->DetachCurrentThread(call->vm);
    return NULL;
}

JNIEXPORT jint Java_JniAtOddMoments_callFromNewThread(JNIEnv *env, jclass unused, jclass type) {
    struct Call call = {.type = J(NewGlobalRef, type), .method = J(GetStaticMethodID, type, "answer", "()I")};
    J(GetJavaVM, &call.vm);
    pthread_t thread;
    pthread_create(&thread, NULL, attach_and_call, &call);
    pthread_join(thread, NULL);
    return call.result;
}

JNIEXPORT jint Java_JniAtOddMoments_destroy(JNIEnv *env, jclass unused) {
    JavaVM *vm;
    J(GetJavaVM, &vm);
    return (*vm)->DestroyJavaVM(vm);
}
