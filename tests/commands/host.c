/* Runs a VM on its first thread, in an odd floating-point mode and with much thread-local storage.
   Its arguments are the path of libjvm.so, the class path option, and a method of Hosted. */
#include <dlfcn.h>
#include <jni.h>
#include <xmmintrin.h>

__thread char ballast[1 << 20];

int main(int count, char **words) {
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    jint (*create)(JavaVM **, JNIEnv **, void *) = dlsym(dlopen(words[1], RTLD_NOW), "JNI_CreateJavaVM");
    JavaVMOption options[] = {{words[2]}, {"-Xmx64m"}};
    JavaVM *vm;
    JNIEnv *env;
    if (create(&vm, &env, &(JavaVMInitArgs) {JNI_VERSION_24, 2, options}) != JNI_OK) return 1;
    jclass type = (*env)->FindClass(env, "Hosted");
    (*env)->CallStaticVoidMethod(env, type, (*env)->GetStaticMethodID(env, type, words[3], "()V"));
    (*env)->ExceptionDescribe(env);
    return ballast[0];
}
