// What an agent has seen and changed of optimized frames.
//
// An optimized frame can be read as it is. Once it is written to, or shows a scalar-replaced
// object, its code is invalidated and a FrameEdit holds the difference.
#pragma once

#include <jvmti.h>

#include "runtime/frames/frame_values.h"

namespace bromo::jvmti {

// Gives the optimized frame at that depth a FrameEdit, and materializes its scalar-replaced
// objects. The error is THREAD_NOT_SUSPENDED if the thread has run on, and the frame there is not
// optimized.
jvmtiError begin_edit(Thread& self, Handle java_thread, jint depth);

// `apply_edit` and `add_to_edit` return false if the frame, which is in `stack`, has no FrameEdit.
// They reach no safepoint.
bool apply_edit(Thread& self, Handle java_thread, const ThreadRecord& stack,
                runtime::FrameValues& values);
// `index` is an index into SiteDescription::values.
bool add_to_edit(Ref java_thread, const ThreadRecord& stack, const Frame& frame, size_t index,
                 JavaValue value);

}  // namespace bromo::jvmti
