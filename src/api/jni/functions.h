// What the files that implement JNI's functions share. Each fills its part of the table.
#pragma once

#include "api/jni/entry.h"

// X(the word in function names and in ValueKind, C type)
#define BROMO_JNI_PRIMITIVES(X) \
  X(Boolean, jboolean)          \
  X(Byte, jbyte)                \
  X(Char, jchar)                \
  X(Short, jshort)              \
  X(Int, jint)                  \
  X(Long, jlong)                \
  X(Float, jfloat)              \
  X(Double, jdouble)

namespace bromo::jni {

using FunctionTable = JNINativeInterface_;

void add_array_functions(FunctionTable& table);
void add_call_functions(FunctionTable& table);
void add_class_functions(FunctionTable& table);
void add_exception_functions(FunctionTable& table);
void add_field_functions(FunctionTable& table);
void add_object_functions(FunctionTable& table);
void add_reference_functions(FunctionTable& table);
void add_string_functions(FunctionTable& table);
// Wraps the table's functions for -Xcheck:jni. Call it after all the others.
void add_checks(FunctionTable& table);

// The thread is running.
jobjectRefType type_of_reference(const Thread& thread, jobject reference);

// Like `enter`, for a body that may run Java code and returns a Throws. Much C code overlooks a
// pending exception, so such an exception is set aside meanwhile, and is pending again unless the
// body has thrown another.
template <typename Body>
auto enter_java(JNIEnv* env, const Body& body) {
  return enter(env, [&](Thread& thread) {
    const Handle overlooked = thread.take_exception();
    const auto result = body(thread);
    if (result) thread.pending_exception = overlooked.peek();
    return result;
  });
}

// Returns JNI_OK or JNI_ERR.
inline jint status_of(Throws<void> outcome) { return outcome ? JNI_OK : JNI_ERR; }

inline void report_copy(jboolean* is_copy, bool copied) {
  if (is_copy != nullptr) *is_copy = copied ? JNI_TRUE : JNI_FALSE;
}

constexpr bool is_in_bounds(jsize start, jsize count, size_t length) {
  return start >= 0 && count >= 0 && int64_t{start} + count <= static_cast<int64_t>(length);
}

// Allocates memory that the matching Release function passes to `free`. Returns null after
// OutOfMemoryError.
void* allocate_copy(Thread& thread, size_t bytes);

}  // namespace bromo::jni
