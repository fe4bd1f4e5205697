// Primitive values to and from their wrapper objects.
#pragma once

#include "threads/java_call.h"

namespace bromo::linker {

// Returns a new wrapper of `kind`. A reference stays as it is, and void gives null.
Throws<Handle> box(Thread& thread, ValueKind kind, JavaValue value);

// Returns the kind that `object` wraps; kReference if it is null or no wrapper.
ValueKind boxed_kind(Ref object);

// `wrapper` wraps a value of `kind`.
JavaValue unbox(Ref wrapper, ValueKind kind);

}  // namespace bromo::linker
