/* Mistakes with JNI, and a handler of SIGSEGV that is installed after the VM's. */
#include <jni.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static sigjmp_buf before_fault;
static void escape(int signal) { siglongjmp(before_fault, signal); }

static void *use_env(void *env) { return (*(JNIEnv *) env)->NewStringUTF(env, ""); }

JNIEXPORT void Java_Native_run(JNIEnv *env, jclass type, jstring text, jobject object, jintArray array) {
    char action[32] = "";
    (*env)->GetStringUTFRegion(env, text, 0, (*env)->GetStringLength(env, text), action);
    jfieldID number = (*env)->GetFieldID(env, type, "number", "J");
    jmethodID fail = (*env)->GetStaticMethodID(env, type, "fail", "()I");
    jmethodID succeed = (*env)->GetStaticMethodID(env, type, "succeed", "()I");
#define ON(name) if (strcmp(action, name) == 0)
    ON("handle") sigaction(SIGSEGV, &(struct sigaction) {.sa_handler = escape}, 0);
    ON("fault") {
        if (sigsetjmp(before_fault, 1) == 0) *(volatile int *) 8 = 1;
        puts("the library handled its fault");
        fflush(stdout);
    }
    ON("replace") sigaction(SIGFPE, &(struct sigaction) {.sa_handler = escape}, 0), usleep(500000);
    ON("pipe") sigaction(SIGPIPE, &(struct sigaction) {.sa_handler = SIG_DFL}, 0), raise(SIGPIPE);
    ON("rebind") (*env)->RegisterNatives(env, (*env)->FindClass(env, "java/lang/Thread"), &(JNINativeMethod) {"yield0", "()V", getpid}, 1);
    ON("capacity") {
        for (jint count = 1000; count <= 1001; count++) {
            printf("%d %d\n", (*env)->EnsureLocalCapacity(env, count), (*env)->PushLocalFrame(env, count));
        }
        fflush(stdout);
    }
    ON("call") (*env)->CallStaticIntMethod(env, type, succeed);
    ON("unchecked") (*env)->NewIntArray(env, (*env)->CallStaticIntMethod(env, type, succeed));
    ON("pending") (*env)->NewIntArray(env, (*env)->CallStaticIntMethod(env, type, fail));
    ON("critical") {
        void *elements = (*env)->GetPrimitiveArrayCritical(env, array, 0);
        (*env)->GetArrayLength(env, array);
        (*env)->ReleasePrimitiveArrayCritical(env, array, elements, 0);
    }
    ON("deleted") (*env)->DeleteLocalRef(env, object), (*env)->GetObjectClass(env, object);
    ON("kind") (*env)->DeleteGlobalRef(env, object);
    ON("field type") (*env)->GetIntField(env, object, number);
    ON("field holder") (*env)->GetLongField(env, array, number);
    ON("static") (*env)->CallIntMethod(env, object, succeed);
    ON("class") (*env)->AllocObject(env, object);
    ON("class name") (*env)->FindClass(env, "a\xff");
    ON("lender") (*env)->ReleaseStringChars(env, text, (const jchar *) (*env)->GetStringUTFChars(env, text, 0));
    ON("string") (*env)->GetStringLength(env, array);
    ON("elements") (*env)->GetByteArrayElements(env, array, 0);
    ON("overrun") {
        jint *elements = (*env)->GetIntArrayElements(env, array, 0);
        elements[4] = 0;
        (*env)->ReleaseIntArrayElements(env, array, elements, 0);
    }
    ON("thread") {
        pthread_t other;
        pthread_create(&other, 0, use_env, env);
        pthread_join(other, 0);
    }
}
