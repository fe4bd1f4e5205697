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

// Returns null if libjava does not export the symbol.
void* find_in_libjava(const char* symbol);

// Looks the function up afresh, ignoring `method.native_function`. May run Java code, and throws
// UnsatisfiedLinkError if there is none.
Throws<Address> find_native_function(Thread& thread, Method& method);

// Runs in the native state after the C function of each native method. It may be null, and is set
// before the first call.
inline void (*native_return_hook)() = nullptr;

// Returns a name or descriptor as it is spelled in a JNI symbol.
std::string mangle_for_jni(std::string_view text);

}  // namespace bromo::runtime
