// The events of running bytecode: steps, entries, exits and exceptions.
#pragma once

#include <jni.h>

#include "threads/java_call.h"

namespace bromo::jvmti {

// For a reference, the jvalue holds the value's own handle.
jvalue to_jvalue(JavaValue value);
// Makes a value from the bits of a slot or register.
JavaValue value_of_bits(Thread& thread, ValueKind kind, uint64_t bits);

// Posts MethodExit and FramePop, for the newest frame.
void post_exit(Thread& thread, JavaValue result, bool is_by_exception);

}  // namespace bromo::jvmti
