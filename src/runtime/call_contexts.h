// Profiles per calling context, for the calls that a method's own profile could not bind.
//
// Optimized code samples its virtual and interface calls, each with the stack above it. Once the
// nearest few frames of such a stack keep predicting the callee, the outermost of those frames'
// methods learns that path, and is optimized again with all of it inlined.
#pragma once

#include "base/arena.h"
#include "layout/frames/frame.h"
#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::runtime {

// One step of a path. A method's steps form a tree, in which a caller precedes its callees.
struct ContextCall {
  // As `caller`: the method that the tree belongs to.
  static constexpr uint16_t kRoot = UINT16_MAX;

  uint16_t caller;  // The step whose callee makes this call.
  uint16_t bci;
  Method* callee;   // Never a replacement.
  Class* receiver;  // The usual receiver class; null if only the callee is known.
};

// Returns a copy of the method's calling context tree. The methods and classes in it may be
// unloaded at the next safepoint.
std::span<const ContextCall> hot_calls_of(Arena& arena, const Method& method);
bool has_hot_calls(const Method& method);

// Samples a call by the frame at `fp` that will return to `pc`, and resets the thread's
// `calls_until_sample`. A leaf function.
void sample_call(Thread* thread, Address fp, Address pc, Link<Method> callee, uint32_t receiver);

}  // namespace bromo::runtime
