/* Native code that leaves its thread or its process in a state that the VM did not choose. */
#define _GNU_SOURCE
#include <jni.h>
#include <pmmintrin.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define J(name, ...) (*env)->name(env, __VA_ARGS__)

static const unsigned ODD_MODE = _MM_MASK_MASK | _MM_ROUND_UP | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;
static JavaVM *vm;
static jclass hosted;
static jmethodID method;

static void *call_java(void *upcall) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    _mm_setcsr(ODD_MODE);
    if (upcall != NULL) {
        ((void (*)(void)) upcall)();
    } else {
        JNIEnv *env;
        (*vm)->AttachCurrentThread(vm, (void **) &env, NULL);
        J(CallStaticVoidMethod, hosted, method);
        (*vm)->DetachCurrentThread(vm);
    }
    if ((_mm_getcsr() & ~_MM_EXCEPT_MASK) != ODD_MODE) puts("C lost its mode");
    return NULL;
}

JNIEXPORT void Java_Hosted_onOddThread(JNIEnv *env, jclass type, jstring name, jlong upcall) {
    J(GetJavaVM, &vm);
    hosted = J(NewGlobalRef, type);
    if (upcall == 0) method = J(GetStaticMethodID, type, J(GetStringUTFChars, name, NULL), "()V");
    pthread_t thread;
    pthread_create(&thread, NULL, call_java, (void *) upcall);
    pthread_join(thread, NULL);
}

JNIEXPORT void Java_Hosted_flushToZero(JNIEnv *env, jclass type) { _mm_setcsr(ODD_MODE); }

JNIEXPORT void Java_Hosted_keepToOneProcessor(JNIEnv *env, jclass type) {
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(sched_getcpu(), &mask);
    sched_setaffinity(0, sizeof mask, &mask);
}

/* Only the local references keep these strings alive through a collection. */
JNIEXPORT jobject Java_Hosted_makeLocals(JNIEnv *env, jclass type, jint count) {
    jstring first = J(NewStringUTF, "first");
    for (jint i = 0; i < count; i++) J(NewLocalRef, first);
    jstring last = J(NewStringUTF, "last");
    J(PushLocalFrame, 1);
    jstring inner = J(PopLocalFrame, J(NewStringUTF, "inner"));
    jclass system = J(FindClass, "java/lang/System");
    J(CallStaticVoidMethod, system, J(GetStaticMethodID, system, "gc", "()V"));
    return J(GetStringLength, inner) == 5 && J(GetObjectRefType, last) == JNILocalRefType ? last : first;
}

static void use_ended_vm(void) {
    void *env;
    JavaVM *found;
    jsize count;
    JavaVMInitArgs arguments = {JNI_VERSION_24};
    JNI_GetCreatedJavaVMs(&found, 1, &count);
    printf("env %d, attach %d, detach %d, destroy %d, ", (*vm)->GetEnv(vm, &env, JNI_VERSION_24), (*vm)->AttachCurrentThread(vm, &env, NULL),
           (*vm)->DetachCurrentThread(vm), (*vm)->DestroyJavaVM(vm));
    printf("count %d, create %d\n", count, JNI_CreateJavaVM(&found, &env, &arguments));
}

JNIEXPORT void Java_Hosted_watchExit(JNIEnv *env, jclass type) {
    J(GetJavaVM, &vm);
    atexit(use_ended_vm);
}
