// java.lang.Object, the object operations of System and String, and java.lang.ref.
#include "api/entry.h"
#include "api/jdk/vm_natives.h"
#include "base/options/options.h"
#include "heap/access.h"
#include "heap/heap.h"
#include "heap/identity_hash.h"
#include "layout/objects/pinned_fields.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"
#include "runtime/entry_points.h"
#include "runtime/monitors/monitors.h"
#include "runtime/objects/array_copy.h"
#include "threads/recorder_hooks.h"

namespace bromo::api {

BROMO_EXPORT jint JVM_IHashCode(JNIEnv* env, jobject object) {
  if (object == nullptr) return 0;
  return enter(env, [&](Thread&) { return heap::identity_hash(ref_of(object)); });
}

BROMO_EXPORT jobject JVM_Clone(JNIEnv* env, jobject object) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const Class& type = heap::type_of(ref_of(object));
    if (!type.is_subtype_of(*linker::well_known.cloneable) || type.kind == ClassKind::kReference) {
      return thread.raise_with_message(Error::kCloneNotSupported, type.external_name());
    }
    const auto copy = heap::clone(thread, handle_of(object));
    if (copy && type.has_finalizer) runtime::register_finalizer(&thread, copy->peek().bits());
    if (thread.has_exception()) return thread.thrown();
    return copy;
  });
}

BROMO_EXPORT void JVM_MonitorWait(JNIEnv* env, jobject object, jlong millis) {
  enter(env, [&](Thread& thread) -> Throws<void> {
    return runtime::wait_on_monitor(thread, handle_of(object), millis);
  });
}

BROMO_EXPORT void JVM_MonitorNotify(JNIEnv* env, jobject object) {
  enter(env,
        [&](Thread& thread) { return runtime::notify_monitor(thread, handle_of(object), false); });
}

BROMO_EXPORT void JVM_MonitorNotifyAll(JNIEnv* env, jobject object) {
  enter(env,
        [&](Thread& thread) { return runtime::notify_monitor(thread, handle_of(object), true); });
}

VmNatives object_natives() {
  static const VmNative table[] = {
      {"hashCode", JVM_IHashCode},         {"clone", JVM_Clone},
      {"wait0", runtime::monitor_wait},    {"notify", JVM_MonitorNotify},
      {"notifyAll", JVM_MonitorNotifyAll},
  };
  return table;
}

BROMO_EXPORT void JVM_ArrayCopy(JNIEnv* env, jclass /*system*/, jobject source, jint source_index,
                                jobject target, jint target_index, jint length) {
  enter(env, [&](Thread& thread) {
    return runtime::copy_array(thread, handle_of(source), source_index, handle_of(target),
                               target_index, length);
  });
}

BROMO_EXPORT jstring JVM_InternString(JNIEnv* env, jstring string) {
  return enter(env,
               [&](Thread& thread) { return linker::intern_string(thread, handle_of(string)); });
}

// --- References

BROMO_EXPORT jobject JVM_ReferenceGet(JNIEnv* env, jobject reference) {
  return enter(env, [&](Thread&) {
    return heap::after_weak_load(heap::load_reference(ref_of(reference), kReferenceReferentOffset));
  });
}

BROMO_EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv* env, jobject reference, jobject object) {
  return enter(env, [&](Thread&) { return heap::refers_to(ref_of(reference), ref_of(object)); });
}

BROMO_EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv* env, jobject reference, jobject object) {
  return JVM_ReferenceRefersTo(env, reference, object);
}

BROMO_EXPORT void JVM_ReferenceClear(JNIEnv* env, jobject reference) {
  enter(env, [&](Thread&) { heap::clear_referent(ref_of(reference)); });
}

BROMO_EXPORT jboolean JVM_HasReferencePendingList(JNIEnv* env) {
  return enter(env, [](Thread&) { return heap::has_pending_references(); });
}

BROMO_EXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv* env) {
  return enter(env, [](Thread& thread) { return heap::take_pending_references(thread); });
}

BROMO_EXPORT void JVM_WaitForReferencePendingList(JNIEnv* env) {
  enter(env, [](Thread& thread) { heap::wait_for_pending_references(thread); });
}

BROMO_EXPORT jboolean JVM_IsFinalizationEnabled(JNIEnv* /*env*/) { return options().finalization; }

BROMO_EXPORT void JVM_ReportFinalizationComplete(JNIEnv* env, jobject object) {
  if (recorder_is_awake()) enter(env, [&](Thread&) { recorder_hooks.finalized(ref_of(object)); });
}

}  // namespace bromo::api
