// Local, global and weak references.
//
// A local reference is a slot of the thread's handle stack, which a native method's wrapper cuts
// back when the method returns. Deleting a local reference leaves a null slot for the next to use.
#include <span>
#include <vector>

#include "api/jni/functions.h"
#include "api/jni/tables.h"
#include "base/options/options.h"
#include "heap/roots/root_table.h"

namespace bromo {

struct JniState {
  struct LocalFrame {
    Address anchor;  // The anchor of the native method that pushed the frame.
    Ref* handle_top;
    size_t handle_depth;
  };

  // Nothing tells this state that a native method has returned, so both lists may hold leftovers.
  std::vector<LocalFrame> local_frames;
  std::vector<std::span<Ref>>
      deleted_slots;  // In runs, since neighbours are mostly deleted in turn.
  Address anchor_of_deletions = 0;
};

namespace jni {
namespace {

constinit heap::RootTable globals{"JNI global references", heap::RootStrength::kStrong};
constinit heap::RootTable weak_globals{"JNI weak references", heap::RootStrength::kWeak};

JniState& state_of(Thread& thread) {
  if (thread.jni_state == nullptr) thread.jni_state = new JniState;
  return *thread.jni_state;
}

jobject reference_to(Ref* slot) { return reinterpret_cast<jobject>(slot); }

// For a comparison, which must not keep a weak reference's object alive.
Ref peek(jobject reference) {
  return is_weak(reference) ? heap::peek_weak(*slot_of(reference)) : handle_of(reference).peek();
}

// Two weak slots of one object may be at different stages of a move, unless one is loaded first.
bool is_same(jobject one, jobject other) {
  const Ref first = is_weak(one) && is_weak(other) ? strong_ref_of(one) : peek(one);
  return first == peek(other);
}

// A live handle is never null, so a null slot is free whoever deleted it.
Ref* take_deleted_slot(Thread& thread) {
  JniState* state = thread.jni_state;
  if (state == nullptr || state->anchor_of_deletions != thread.anchor) return nullptr;
  while (!state->deleted_slots.empty()) {
    std::span<Ref>& run = state->deleted_slots.back();
    Ref* slot = &run.back();
    run = run.first(run.size() - 1);
    if (run.empty()) state->deleted_slots.pop_back();
    if (thread.has_handle(slot) && slot->is_null()) return slot;
  }
  return nullptr;
}

void delete_local(JNIEnv* env, jobject reference) {
  Thread& thread = thread_of(env);
  Ref* slot = slot_of(reference);
  if (!thread.has_handle(slot)) return;
  const RunningScope running{thread};
  *slot = Ref{};

  JniState& state = state_of(thread);
  std::vector<std::span<Ref>>& runs = state.deleted_slots;
  if (std::exchange(state.anchor_of_deletions, thread.anchor) != thread.anchor) runs.clear();
  if (!runs.empty()) {
    std::span<Ref>& run = runs.back();
    if (slot == std::to_address(run.end()) || slot + 1 == run.data()) {
      run = {std::min(slot, run.data()), run.size() + 1};
      return;
    }
    if (runs.size() >= thread.handle_depth()) runs.clear();
  }
  runs.emplace_back(slot, 1);
}

jint ensure_local_capacity(JNIEnv* /*env*/, jint capacity) {
  const int64_t limit = options().max_jni_local_capacity;
  return capacity < 0 || (limit > 0 && capacity > limit) ? JNI_ERR : JNI_OK;
}

// Forgets the frames that native methods which have since returned did not pop.
std::vector<JniState::LocalFrame>& open_local_frames(Thread& thread) {
  auto& frames = state_of(thread).local_frames;
  const auto has_returned = [&](const JniState::LocalFrame& frame) {
    // Stacks grow downwards, and 0 is the anchor outside all Java frames.
    const bool was_deeper =
        frame.anchor != 0 && (thread.anchor == 0 || frame.anchor < thread.anchor);
    return was_deeper || frame.handle_depth > thread.handle_depth();
  };
  while (!frames.empty() && has_returned(frames.back())) frames.pop_back();
  return frames;
}

jint push_local_frame(JNIEnv* env, jint capacity) {
  if (const jint status = ensure_local_capacity(env, capacity); status != JNI_OK) return status;
  Thread& thread = thread_of(env);
  open_local_frames(thread).push_back({thread.anchor, thread.handle_top, thread.handle_depth()});
  thread.jni_state->deleted_slots.clear();  // References in those slots would outlive the frame.
  return JNI_OK;
}

jobject pop_local_frame(JNIEnv* env, jobject result) {
  Thread& thread = thread_of(env);
  const RunningScope running{thread};
  const Ref object = strong_ref_of(result);
  auto& frames = open_local_frames(thread);
  if (!frames.empty() && frames.back().anchor == thread.anchor) {
    thread.handle_top = frames.back().handle_top;
    frames.pop_back();
  }
  return new_local(NoSafepoint{thread}, object);
}

template <heap::RootTable& kTable>
jobject new_global(JNIEnv* env, jobject reference) {
  Thread& thread = thread_of(env);
  const RunningScope running{thread};
  const Ref object = strong_ref_of(reference);
  if (object.is_null()) return nullptr;
  const bool is_weak = kTable.strength() == heap::RootStrength::kWeak;
  if (const Ref* slot = kTable.try_add(object)) {
    return at_address<_jobject>(address_of(slot) | (is_weak ? heap::kWeakTag : 0));
  }
  // The specification has only NewWeakGlobalRef throw.
  if (is_weak) static_cast<void>(thread.raise(Error::kOutOfMemory, "Too many {}", kTable.name()));
  return nullptr;
}

template <heap::RootTable& kTable>
void delete_global(JNIEnv* env, jobject reference) {
  const RunningScope running{thread_of(env)};
  if (Ref* slot = slot_of(reference); kTable.contains(slot)) kTable.remove(slot);
}

}  // namespace

jobjectRefType type_of_reference(const Thread& thread, jobject reference) {
  const Ref* slot = slot_of(reference);
  if (thread.has_handle(slot)) return JNILocalRefType;
  if (globals.contains(slot)) return JNIGlobalRefType;
  return weak_globals.contains(slot) ? JNIWeakGlobalRefType : JNIInvalidRefType;
}

Ref strong_ref_of(jobject object) {
  return is_weak(object) ? heap::RootTable::load_weak(slot_of(object)) : handle_of(object).peek();
}

jobject new_local(const NoSafepoint& scope, Ref object) {
  Thread& thread = scope.thread();
  if (object.is_null()) return nullptr;
  Ref* slot = take_deleted_slot(thread);
  if (slot == nullptr) return reference_to(thread.handle(object).slot());
  *slot = object;
  return reference_to(slot);
}

void release_thread_state(Thread& thread) { delete std::exchange(thread.jni_state, nullptr); }

void add_reference_functions(FunctionTable& table) {
  table.NewLocalRef = [](JNIEnv* env, jobject reference) -> jobject {
    return enter(env, [&](Thread&) { return strong_ref_of(reference); });
  };
  table.DeleteLocalRef = delete_local;
  table.EnsureLocalCapacity = ensure_local_capacity;
  table.PushLocalFrame = push_local_frame;
  table.PopLocalFrame = pop_local_frame;
  table.NewGlobalRef = new_global<globals>;
  table.DeleteGlobalRef = delete_global<globals>;
  table.NewWeakGlobalRef = new_global<weak_globals>;
  table.DeleteWeakGlobalRef = delete_global<weak_globals>;
  table.GetObjectRefType = [](JNIEnv* env, jobject reference) {
    return enter(env, [&](Thread& thread) { return type_of_reference(thread, reference); });
  };
  table.IsSameObject = [](JNIEnv* env, jobject one, jobject other) -> jboolean {
    return enter(env, [&](Thread&) { return is_same(one, other); });
  };
}

}  // namespace jni
}  // namespace bromo
