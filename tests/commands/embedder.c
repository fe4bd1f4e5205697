/* A program that embeds a VM. Its arguments are the class path option, the way to end, and one more option. */
#include <jni.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static JavaVM *vm;
static sigjmp_buf before_fault;

static void escape(int signal) { siglongjmp(before_fault, signal); }
static void exiting(jint status) { printf("exit hook %d\n", status); }
static void aborting(void) { puts("abort hook"); }
static jint printing(FILE *stream, const char *pattern, va_list arguments) {
    return printf("hooked: ") + vprintf(pattern, arguments);
}

/* An agent that is linked into the program. */
JNIEXPORT jint JNICALL Agent_OnLoad_builtin(JavaVM *vm, char *options, void *reserved) { return printf("loaded with %s\n", options) < 0; }
JNIEXPORT void JNICALL Agent_OnUnload_builtin(JavaVM *vm) { puts("unloaded"); }

static void *count_nulls(void *unused) {
    JNIEnv *env;
    printf("before attaching %d\n", (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_24));
    (*vm)->AttachCurrentThread(vm, (void **) &env, 0);
    jclass type = (*env)->FindClass(env, "Native");
    printf("%d nulls\n", (*env)->CallStaticIntMethod(env, type, (*env)->GetStaticMethodID(env, type, "nulls", "()I")));
    (*vm)->DetachCurrentThread(vm);
    return 0;
}

int main(int count, char **words) {
    setbuf(stdout, 0);
    signal(SIGSEGV, escape);
    JavaVMOption options[] = {{"vfprintf", printing}, {"exit", exiting}, {"abort", aborting}, {"-Xbatch"}, {words[1]}, {words[3]}, {"-Xnone"}};
    JavaVMInitArgs arguments = {JNI_VERSION_24, 7, options, JNI_FALSE};
    JNIEnv *env;
    printf("refused %d\n", JNI_CreateJavaVM(&vm, (void **) &env, &arguments) < 0);
    arguments.ignoreUnrecognized = JNI_TRUE;
    printf("created %d\n", JNI_CreateJavaVM(&vm, (void **) &env, &arguments));
    printf("again %d\n", JNI_CreateJavaVM(&vm, (void **) &env, &arguments));

    pthread_t thread;
    pthread_create(&thread, 0, count_nulls, 0);
    pthread_join(thread, 0);
    if (sigsetjmp(before_fault, 1) == 0) *(volatile int *) 8 = 1;
    puts("handled its own fault");

    jclass type = (*env)->FindClass(env, "Native");
    if (strcmp(words[2], "exit") == 0) (*env)->CallStaticVoidMethod(env, type, (*env)->GetStaticMethodID(env, type, "exit", "(I)V"), 7);
    if (strcmp(words[2], "abort") == 0) (*env)->FatalError(env, "on purpose");
    printf("destroyed %d\n", (*vm)->DestroyJavaVM(vm));
    jsize left;
    JNI_GetCreatedJavaVMs(&vm, 1, &left);
    printf("%d left\n", left);
}
