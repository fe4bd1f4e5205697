// The entry point through which other profilers read the current thread's stack in their own
// signal handlers. No header declares it: its callers bring these structures themselves.
#include "api/entry.h"
#include "api/jni/ids.h"
#include "api/sampler/stack_walk.h"
#include "target/signal_context.h"

namespace bromo::profiler {

struct CallFrame {
  jint bci;  // -3 in a native method.
  jmethodID method;
};

struct CallTrace {
  JNIEnv* env;
  jint frame_count;  // Negative if there is no trace.
  CallFrame* frames;
};

BROMO_EXPORT void AsyncGetCallTrace(CallTrace* trace, jint capacity, void* raw_context) {
  constexpr jint kNativeMethod = -3;
  constexpr jint kNotWalkable = -6;
  constexpr jint kNotAttached = -8;
  const Thread* thread = Thread::current();
  trace->frame_count = thread == nullptr ? kNotAttached : 0;
  if (thread == nullptr || capacity <= 0) return;

  const SignalContext context{raw_context};
  StackRegisters registers{};
  if (raw_context != nullptr) registers = context.stack_registers();
  const bool is_whole = sampler::walk_stack(*thread, &registers, [&](const Activation& activation) {
    const auto [method, bci] = activation.place;
    trace->frames[trace->frame_count++] = {
        method->is_native() ? kNativeMethod : static_cast<jint>(bci), jni::id_of(method)};
    return trace->frame_count < capacity;
  });
  if (trace->frame_count == 0 && !is_whole) trace->frame_count = kNotWalkable;
}

}  // namespace bromo::profiler
