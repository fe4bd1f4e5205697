// How a JNI function, a JVM_* function or a VM-bound native enters the VM and leaves it.
//
//   BROMO_EXPORT jobject JVM_Clone(JNIEnv* env, jobject object) {
//     Entry vm{env};
//     return vm.result(clone(vm.thread, handle_of(object)));
//   }
#pragma once

#include <jni.h>

#include "layout/class.h"
#include "threads/thread.h"

#define BROMO_EXPORT extern "C" JNIEXPORT

namespace bromo::api {

inline Thread& thread_of(JNIEnv* env) { return *reinterpret_cast<Thread*>(env); }
inline JNIEnv* env_of(Thread& thread) { return reinterpret_cast<JNIEnv*>(&thread); }

inline Handle handle_of(jobject object) { return Handle{reinterpret_cast<Ref*>(object)}; }

// These two need a running thread.
inline Ref ref_of(jobject object) { return handle_of(object).peek(); }
// The class that a mirror, which is not null, stands for.
inline Class& class_named_by(jobject mirror) { return class_from_mirror(ref_of(mirror)); }

// A handle as whichever of jobject, jclass, jstring and the array types is wanted.
class AnyObject {
 public:
  explicit AnyObject(Handle handle) : slot_{handle.slot()} {}

  template <typename Type>
    requires std::is_base_of_v<_jobject, Type>
  operator Type*() const {
    return reinterpret_cast<Type*>(slot_);
  }

 private:
  Ref* slot_;
};

// While it lasts, a thread that was in native code is running. It frees the handles made meanwhile,
// all but a result's. An exception stays pending.
class Entry : Immovable {
 public:
  explicit Entry(Thread& entering) : thread{entering}, running_{entering}, handles_{entering} {}
  explicit Entry(JNIEnv* env) : Entry{thread_of(env)} {}

  // The value to return: for an object a new local reference, and after an exception zero or null.
  // The entry's other handles are invalid afterwards.
  AnyObject result(Handle object) { return AnyObject{handles_.escape(object)}; }
  AnyObject result(Ref object) { return result(Handle{&object}); }
  AnyObject result(const Class* type) { return result(type == nullptr ? Ref{} : type->mirror); }
  AnyObject result(Thrown /*proof*/) { return result(Ref{}); }
  template <typename T>
  auto result(const Throws<T>& outcome) {
    if constexpr (std::is_void_v<T> || std::is_arithmetic_v<T>) {
      return outcome.value_or_default();
    } else {
      return result(outcome.value_or_default());
    }
  }

  Thread& thread;

 private:
  RunningScope running_;
  HandleScope handles_;
};

}  // namespace bromo::api
