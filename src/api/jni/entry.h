// Entering the VM from C code, and the conversions between JNI's types and the VM's.
#pragma once

#include <jni.h>

#include <type_traits>

#include "heap/weak_tag.h"
#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::jni {

inline Thread& thread_of(JNIEnv* env) {
  return static_cast<Thread&>(*reinterpret_cast<ThreadRecord*>(env));
}
inline JNIEnv* env_of(Thread& thread) {
  return reinterpret_cast<JNIEnv*>(static_cast<ThreadRecord*>(&thread));
}

// A jobject is the address of its slot, with kWeakTag if that is weak.
inline bool is_weak(jobject object) { return (address_of(object) & heap::kWeakTag) != 0; }
inline Ref* slot_of(jobject object) {
  return at_address<Ref>(address_of(object) & ~heap::kWeakTag);
}

// The current thread must be running for the next three functions.
Ref strong_ref_of(jobject object);
inline Handle handle_of(jobject object) {
  if (is_weak(object)) [[unlikely]]
    return Thread::current()->handle(strong_ref_of(object));
  return Handle{slot_of(object)};
}
inline Class& class_of(jclass mirror) { return class_from_mirror(strong_ref_of(mirror)); }

// Makes a local reference, which lasts until the native method returns.
jobject new_local(const NoSafepoint& scope, Ref object);

// What `enter` returns for a reference: it converts to jobject, jclass, jstring and the like.
struct LocalReference {
  template <typename Type>
  operator Type*() const {
    return static_cast<Type*>(object);
  }

  jobject object;
};

template <typename T>
T without_exception(T value) {
  return value;
}
template <typename T>
T without_exception(Throws<T> result) {
  return result.value_or_default();
}

// Runs `body(thread)` in the running state and in a handle scope of its own. If the body throws,
// the result is zero and the exception stays pending. A Handle or Ref comes back as a local
// reference.
template <typename Body>
auto enter(JNIEnv* env, const Body& body) {
  Thread& thread = thread_of(env);
  const RunningScope running{thread};
  const auto run = [&] {
    const HandleScope scope{thread};
    if constexpr (std::is_void_v<decltype(body(thread))>) {
      body(thread);
    } else if constexpr (std::is_same_v<decltype(without_exception(body(thread))), Handle>) {
      return without_exception(body(thread)).peek();
    } else {
      return without_exception(body(thread));
    }
  };
  if constexpr (std::is_same_v<decltype(run()), Ref>) {
    const Ref result = run();
    return LocalReference{new_local(NoSafepoint{thread}, result)};
  } else {
    return run();
  }
}

}  // namespace bromo::jni
