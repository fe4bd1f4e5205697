// What every JVM_* function and VM-bound native starts from.
#pragma once

#include "api/jni/entry.h"

#define BROMO_EXPORT extern "C" JNIEXPORT

namespace bromo::api {

using jni::class_of;
using jni::enter;
using jni::env_of;
using jni::handle_of;
using jni::thread_of;

// The thread is running.
inline Ref ref_of(jobject object) { return handle_of(object).peek(); }

// As a result for `enter`: null for no class, or after an exception.
inline Ref mirror_of(const Class* type) { return type == nullptr ? Ref{} : type->mirror; }
inline Ref mirror_of(Throws<Class*> type) { return mirror_of(type.value_or_default()); }

}  // namespace bromo::api
