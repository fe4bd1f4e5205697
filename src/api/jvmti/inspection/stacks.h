// Looking at the frames of any Java thread.
#pragma once

#include <jvmti.h>

#include "base/function_ref.h"
#include "layout/frames/frame_walker.h"
#include "threads/thread.h"

namespace bromo::jvmti {

// Returns the newest activation that agents see. They are not shown the activations that switch
// between a virtual thread and its carrier, so their depths count from this one.
ActivationWalker newest_visible(const ThreadRecord& stack);

// Calls `visit` with the stack of the Java thread, and returns its result. `visit` reaches no
// safepoint. The stack of an unmounted virtual thread is a copy.
jvmtiError with_stack(Thread& self, Handle java_thread,
                      FunctionRef<jvmtiError(const ThreadRecord&)> visit);

// Like `with_stack`, with a walker at the given depth.
jvmtiError with_activation(
    Thread& self, Handle java_thread, jint depth,
    FunctionRef<jvmtiError(const ThreadRecord&, const ActivationWalker&)> visit);

// Returns -1 in a native method.
inline jlocation location_of(const ActivationWalker& activation) {
  return activation.method().is_native() ? -1 : jlocation{activation.bci()};
}

}  // namespace bromo::jvmti
