// The two function tables of JNI: that of a JNIEnv and that of the JavaVM.
#pragma once

#include <jni.h>

#include "threads/thread.h"

namespace bromo::jni {

// What the invocation interface asks of the layer that starts and stops the VM.
struct Lifecycle {
  // Makes the calling OS thread, which is not attached, a Java thread and leaves it in the native
  // state. The name (modified UTF-8) and the group may be null. Returns null on failure.
  Thread* (*attach)(const char* name, Handle group, bool is_daemon);
  // Ends the calling thread, which is in the native state and has no Java frames.
  void (*detach)(Thread& thread);
  // DestroyJavaVM. The caller has no Java frames, and may or may not be attached.
  jint (*destroy)();
  // Whether the VM has ended, as far as the caller can tell.
  bool (*is_gone)();
  // GetEnv, for a version of JVMTI.
  jint (*create_tool_environment)(void** result, jint version);
};

// Fills the table of a JNIEnv, before the first thread attaches.
void initialize(const Lifecycle& lifecycle);
const void* function_table();

JavaVM* java_vm();
bool is_supported_version(jint version);

// Frees `Thread::jni_state`, just before the thread leaves the VM.
void release_thread_state(Thread& thread);

}  // namespace bromo::jni
