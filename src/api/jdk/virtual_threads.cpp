// jdk.internal.vm.Continuation and java.lang.VirtualThread.
#include "runtime/threads/virtual_threads.h"

#include "api/entry.h"
#include "api/jdk/vm_natives.h"
#include "runtime/continuations/continuations.h"
#include "runtime/entry_points.h"
#include "runtime/monitors/monitors.h"
#include "threads/recorder_hooks.h"

namespace bromo::api {
namespace {

void pin(JNIEnv* env, jclass /*unused*/) { enter(env, runtime::pin); }

void unpin(JNIEnv* env, jclass /*unused*/) { enter(env, runtime::unpin); }

jint pinning(JNIEnv* env, jclass /*unused*/, jobject scope) {
  return enter(
      env, [&](Thread& thread) { return raw(runtime::pinning_in_scope(thread, ref_of(scope))); });
}

void announce(JNIEnv* env, jobject virtual_thread, VirtualThreadStep step) {
  auto* const hook = load_acquire(tool_hooks.virtual_thread);
  if (hook != nullptr)
    enter(env, [&](Thread& thread) { hook(thread, handle_of(virtual_thread), step); });
}

}  // namespace

VmNatives continuation_natives() {
  static const VmNative table[] = {{"enterSpecial", runtime::resume_continuation},
                                   {"doYield", runtime::yield_continuation},
                                   {"pin", pin},
                                   {"unpin", unpin},
                                   {"isPinned0", pinning}};
  return table;
}

BROMO_EXPORT jboolean JVM_IsContinuationsSupported() { return JNI_TRUE; }

// The table above binds Continuation's native methods as they are first called.
BROMO_EXPORT void JVM_RegisterContinuationMethods(JNIEnv* /*env*/, jclass /*unused*/) {}

BROMO_EXPORT void JVM_SetCurrentThread(JNIEnv* env, jobject /*carrier*/, jobject java_thread) {
  enter(env, [&](Thread& thread) { thread.current_thread = ref_of(java_thread); });
}

BROMO_EXPORT jobject JVM_TakeVirtualThreadListToUnblock(JNIEnv* env, jclass /*unused*/) {
  return enter(env, runtime::take_threads_to_unblock);
}

// --- These inform tools.

BROMO_EXPORT void JVM_VirtualThreadStart(JNIEnv* env, jobject thread) {
  announce(env, thread, VirtualThreadStep::kStart);
}
BROMO_EXPORT void JVM_VirtualThreadEnd(JNIEnv* env, jobject thread) {
  announce(env, thread, VirtualThreadStep::kEnd);
  // JNI monitors that are still held would pass to the carrier, and pin every thread that it
  // carries later.
  if (!thread_of(env).jni_locks.empty()) enter(env, runtime::release_jni_monitors);
}

BROMO_EXPORT void JVM_VirtualThreadMount(JNIEnv* env, jobject thread, jboolean begins) {
  announce(env, thread,
           begins != JNI_FALSE ? VirtualThreadStep::kMounting : VirtualThreadStep::kMounted);
}

BROMO_EXPORT void JVM_VirtualThreadUnmount(JNIEnv* env, jobject thread, jboolean begins) {
  announce(env, thread,
           begins != JNI_FALSE ? VirtualThreadStep::kUnmounting : VirtualThreadStep::kUnmounted);
}

BROMO_EXPORT void JVM_VirtualThreadDisableSuspend(JNIEnv* env, jclass /*unused*/,
                                                  jboolean disables) {
  announce(env, nullptr,
           disables != JNI_FALSE ? VirtualThreadStep::kDisableSuspend
                                 : VirtualThreadStep::kEnableSuspend);
}

BROMO_EXPORT void JVM_VirtualThreadPinnedEvent(JNIEnv* env, jclass /*unused*/, jstring operation) {
  enter(env, [&](Thread& thread) {
    notify_recorder(recorder_hooks.parked_while_pinned, thread, handle_of(operation));
  });
}

}  // namespace bromo::api
