// java.lang.Thread, and the snapshots behind thread dumps.
#include <vector>

#include "api/entry.h"
#include "base/os/os.h"
#include "heap/access.h"
#include "linker/classes/members.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"
#include "runtime/entries/thread_lifecycle.h"
#include "runtime/frames/stack_trace.h"
#include "runtime/frames/thread_snapshot.h"
#include "runtime/monitors/monitors.h"
#include "runtime/objects/object_builder.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/scoped_values.h"
#include "runtime/threads/thread_stacks.h"
#include "runtime/threads/virtual_threads.h"
#include "threads/safepoint.h"

namespace bromo::api {
namespace {

using linker::BootClass;
using linker::BootField;
using runtime::ObjectBuilder;
using runtime::ThreadSnapshot;

constinit BootClass trace_class{"[Ljava/lang/StackTraceElement;"};

constinit BootClass snapshot_class{"jdk/internal/vm/ThreadSnapshot"};
BootField name_field{snapshot_class, "name"};
BootField status_field{snapshot_class, "threadStatus"};
BootField carrier_field{snapshot_class, "carrierThread"};
BootField trace_field{snapshot_class, "stackTrace"};
BootField locks_field{snapshot_class, "locks"};
BootField blocker_field{snapshot_class, "blockerObject"};
BootField blocker_kind_field{snapshot_class, "blockerTypeOrdinal"};

constinit BootClass lock_class{"jdk/internal/vm/ThreadSnapshot$ThreadLock"};
BootField lock_depth_field{lock_class, "depth"};
BootField lock_object_field{lock_class, "obj"};

constinit BootClass element_class{"java/lang/StackTraceElement"};
linker::BootMethod format_elements{
    element_class, "of", "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;"};

// The library increments this counter. The ids below it are the main thread's and reserved ones.
int64_t next_thread_id = 4;

Throws<Handle> formatted_trace(Thread& thread, const ThreadSnapshot& snapshot) {
  const auto elements = runtime::to_stack_trace_elements(thread, snapshot.stack);
  if (!elements) return elements;
  const auto done = format_elements.call(thread, {*elements});
  if (!done) return done.thrown();
  return elements;
}

Throws<Handle> lock_objects(Thread& thread, const ThreadSnapshot& snapshot) {
  const auto count = static_cast<jint>(snapshot.locks.size());
  return runtime::build_array(thread, lock_class.allocate_array(thread, count), [&](uint32_t i) {
    return ObjectBuilder{thread, lock_class}
        .set<int32_t>(lock_depth_field, snapshot.locks[i].depth)
        .set(lock_object_field, snapshot.locks[i].object)
        .finish();
  });
}

// The class library has this field only from 25.0.5 on.
void set_blocker_owner(Handle snapshot, Handle owner) {
  if (const Field* field = linker::find_declared_field(heap::type_of(snapshot), "parkBlockerOwner",
                                                       "Ljava/lang/Thread;")) {
    heap::store_reference(snapshot, field->offset, owner);
  }
}

// For a thread that is not alive, the snapshot has no Java thread.
ThreadSnapshot snapshot_of(Thread& thread, Handle java_thread) {
  ThreadSnapshot snapshot;
  const auto take = [&](const ThreadRecord& target) {
    const NoSafepoint no_safepoint{thread};
    snapshot = runtime::take_snapshot(no_safepoint, java_thread.ref(no_safepoint), target);
  };
  if (!runtime::visit_stack_of(thread, java_thread, take) &&
      runtime::is_virtual_thread(java_thread.peek()) &&
      runtime::virtual_status_of(java_thread.peek()) != JavaThreadStatus::kTerminated) {
    take(ThreadRecord{});  // The virtual thread waits for its first carrier.
  }
  return snapshot;
}

}  // namespace

BROMO_EXPORT void JVM_StartThread(JNIEnv* env, jobject java_thread) {
  enter(env, [&](Thread& thread) { return runtime::start_thread(thread, handle_of(java_thread)); });
}

BROMO_EXPORT jobject JVM_CurrentThread(JNIEnv* env, jclass /*unused*/) {
  return enter(env, [](Thread& thread) { return thread.current_thread; });
}

BROMO_EXPORT jobject JVM_CurrentCarrierThread(JNIEnv* env, jclass /*unused*/) {
  return enter(env, [](Thread& thread) { return thread.carrier_thread; });
}

// Linux gives ordinary threads no priorities, so the priority is only recorded.
BROMO_EXPORT void JVM_SetThreadPriority(JNIEnv* env, jobject java_thread, jint priority) {
  enter(env, [&](Thread&) { runtime::set_priority(ref_of(java_thread), priority); });
}

BROMO_EXPORT void JVM_SetNativeThreadName(JNIEnv* env, jobject java_thread, jstring name) {
  enter(env, [&](Thread& thread) {
    if (ref_of(java_thread) != thread.carrier_thread) return;
    runtime::set_native_thread_name(thread, linker::string_to_utf8(ref_of(name)));
  });
}

BROMO_EXPORT void JVM_Yield(JNIEnv* /*env*/, jclass /*unused*/) { os::yield(); }

BROMO_EXPORT void JVM_SleepNanos(JNIEnv* env, jclass /*unused*/, jlong nanos) {
  enter(env, [&](Thread& thread) { return runtime::sleep(thread, nanos); });
}

BROMO_EXPORT void JVM_Interrupt(JNIEnv* env, jobject java_thread) {
  enter(env, [&](Thread&) { runtime::interrupt(ref_of(java_thread)); });
}

BROMO_EXPORT jboolean JVM_HoldsLock(JNIEnv* env, jclass /*unused*/, jobject object) {
  return enter(env, [&](Thread& thread) -> Throws<bool> {
    if (object == nullptr) return thread.raise(Error::kNullPointer);
    return runtime::holds_monitor(thread, ref_of(object));
  });
}

BROMO_EXPORT jlong JVM_GetNextThreadIdOffset(JNIEnv* /*env*/, jclass /*unused*/) {
  return static_cast<jlong>(address_of(&next_thread_id));
}

// --- Scoped values

BROMO_EXPORT jobject JVM_ScopedValueCache(JNIEnv* env, jclass /*unused*/) {
  return enter(env, [](Thread& thread) { return thread.scoped_value_cache; });
}

BROMO_EXPORT void JVM_SetScopedValueCache(JNIEnv* env, jclass /*unused*/, jobject cache) {
  enter(env, [&](Thread& thread) { thread.scoped_value_cache = ref_of(cache); });
}

BROMO_EXPORT jobject JVM_FindScopedValueBindings(JNIEnv* env, jclass /*unused*/) {
  return enter(env, [](Thread& thread) { return runtime::find_scoped_value_bindings(thread); });
}

// The call itself is the point: its argument escapes.
BROMO_EXPORT void JVM_EnsureMaterializedForStackWalk_func(JNIEnv* /*env*/, jobject /*unused*/,
                                                          jobject /*value*/) {}

// --- Dumps

BROMO_EXPORT jobjectArray JVM_GetAllThreads(JNIEnv* env, jclass /*unused*/) {
  return enter(env, [](Thread& thread) {
    std::vector<Handle> all;
    {
      const ThreadListScope list{thread};
      for (const Thread* each = first_thread(); each != nullptr; each = each->next) {
        if (runtime::is_platform_thread(*each)) all.push_back(thread.handle(each->carrier_thread));
      }
    }
    const auto count = static_cast<jint>(all.size());
    return runtime::build_array(thread, library::thread_class.allocate_array(thread, count),
                                [&](uint32_t i) -> Throws<Handle> { return all[count - 1 - i]; });
  });
}

BROMO_EXPORT jobject JVM_GetStackTrace(JNIEnv* env, jobject java_thread) {
  return enter(
      env, [&](Thread& thread) { return runtime::stack_trace_of(thread, handle_of(java_thread)); });
}

BROMO_EXPORT jobjectArray JVM_DumpThreads(JNIEnv* env, jclass /*unused*/, jobjectArray threads) {
  return enter(env, [&](Thread& thread) {
    const Handle all = handle_of(threads);
    return runtime::build_array(
        thread, trace_class.allocate_array(thread, heap::array_length(all)), [&](uint32_t i) {
          return runtime::stack_trace_of(thread, heap::load_element(thread, all, i));
        });
  });
}

BROMO_EXPORT jobject JVM_CreateThreadSnapshot(JNIEnv* env, jobject java_thread) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const ThreadSnapshot snapshot = snapshot_of(thread, handle_of(java_thread));
    if (snapshot.java_thread.is_null()) return Handle{};
    const auto result =
        ObjectBuilder{thread, snapshot_class}
            .make(name_field, [&] { return linker::new_string(thread, snapshot.name); })
            .set<runtime::JavaThreadStatus>(status_field, snapshot.status)
            .set(carrier_field, snapshot.carrier)
            .make(trace_field, [&] { return formatted_trace(thread, snapshot); })
            .make(locks_field, [&] { return lock_objects(thread, snapshot); })
            .set(blocker_field, snapshot.blocker)
            .set<ThreadSnapshot::Blocking>(blocker_kind_field, snapshot.blocking)
            .finish();
    if (result) set_blocker_owner(*result, snapshot.blocker_owner);
    return result;
  });
}

}  // namespace bromo::api
