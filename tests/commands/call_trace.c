// Calls AsyncGetCallTrace as a profiler would, and says what it found.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <jni.h>
#include <signal.h>
#include <stdio.h>

typedef struct {
  jint bci;
  jmethodID method;
} Frame;

typedef struct {
  JNIEnv* env;
  jint count;
  Frame* frames;
} Trace;

static void (*get_trace)(Trace*, jint, void*);
static Frame frames[8];
static Trace trace = {.frames = frames};

static void on_signal(int signal, siginfo_t* info, void* context) { get_trace(&trace, 8, context); }

JNIEXPORT jstring JNICALL Java_Profiled_traceInSignalHandler(JNIEnv* env, jclass type) {
  get_trace = dlsym(RTLD_DEFAULT, "AsyncGetCallTrace");
  trace.env = env;
  sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO}, NULL);
  raise(SIGPROF);

  jmethodID own = (*env)->GetStaticMethodID(env, type, "traceInSignalHandler", "()Ljava/lang/String;");
  jmethodID caller = (*env)->GetStaticMethodID(env, type, "main", "([Ljava/lang/String;)V");
  char text[100];
  snprintf(text, sizeof text, "%d frames: own %d at %d, main %d at %d", trace.count,
           frames[0].method == own, frames[0].bci, frames[1].method == caller, frames[1].bci);
  return (*env)->NewStringUTF(env, text);
}
