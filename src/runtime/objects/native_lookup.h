// Finding the C function behind a native method (JNI specification, "Resolving Native Method
// Names").
#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::runtime {

// Loads libjava, which serves boot classes after RuntimeHooks::find_vm_native has given 0.
Status initialize_native_lookup();

// Null if libjava does not export it.
void* find_in_libjava(const char* symbol);

// Ignores `method.native_function`. It may run Java code; it throws UnsatisfiedLinkError.
Throws<Address> find_native_function(Thread& thread, Method& method);

// Runs in the native state after the C function of each native method. It may be null, and is set
// before the first call.
inline void (*native_return_hook)() = nullptr;

// A name or descriptor as it is spelled in a symbol.
std::string mangle_for_jni(std::string_view text);

}  // namespace bromo::runtime
