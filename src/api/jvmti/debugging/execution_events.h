// The events of running bytecode: steps, entries, exits and exceptions.
#pragma once

#include <jni.h>

#include "threads/java_call.h"

namespace bromo::jvmti {

// A reference is the result's own handle.
jvalue to_jvalue(JavaValue value);
// From the bits of a slot or register.
JavaValue value_of_bits(Thread& thread, ValueKind kind, uint64_t bits);

// MethodExit and FramePop, for the newest frame.
void post_exit(Thread& thread, JavaValue result, bool is_by_exception);

}  // namespace bromo::jvmti
