// Making objects. Each function may collect, and returns a zeroed object or OutOfMemoryError.
//
// Inline allocation from the TLAB: if `allocation_top + size <= allocation_limit`, advance the top,
// then store the header (`Header{type.id()}`) and an array's length; the rest is already zero.
// `size` is a multiple of 8, computed in 64 bits. Otherwise call the runtime, which comes here. A
// TLAB never has room for a large object, so there is no other limit to test.
#pragma once

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::heap {

inline constexpr int32_t kMaxArrayLength = INT32_MAX - 2;

// Neither initialises the class nor registers a finalizer.
Throws<Handle> allocate_instance(Thread& thread, const Class& type);

// A negative length throws NegativeArraySizeException.
Throws<Handle> allocate_array(Thread& thread, const Class& array_class, int32_t length);

// Like `allocate_instance` and `allocate_array`, but without a handle, for callers that return to
// generated code. Null means that an exception is pending.
Ref allocate_bare_instance(Thread& thread, const Class& type);
Ref allocate_bare_array(Thread& thread, const Class& array_class, int32_t length);

// Makes the mirror of `type`: an old instance of `class_class` (java.lang.Class) that ends at
// `type.statics_end`, which is at least `class_class.fields_end`. Sets the mirror's link to `type`,
// and `type.mirror`. From then on the collector reads `type`, so only unloading may
// free it, even if its definition fails. Neither class has to have a mirror yet.
Throws<Handle> allocate_mirror(Thread& thread, const Class& class_class, Class& type);

// Returns the bytes that the thread has allocated so far. `thread` may be another, running thread.
uint64_t allocated_bytes(const Thread& thread);

}  // namespace bromo::heap
