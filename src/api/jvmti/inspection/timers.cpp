// Clocks.
#include <unistd.h>

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/thread_states.h"
#include "base/os/os.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

template <jvmtiTimerKind kKind>
jvmtiError describe_timer(Environment& /*env*/, jvmtiTimerInfo& info) {
  info = {.max_value = -1, .kind = kKind};
  return JVMTI_ERROR_NONE;
}

jvmtiError get_time(Environment& /*env*/, jlong& nanos) {
  nanos = os::monotonic_nanos();
  return JVMTI_ERROR_NONE;
}

// The callbacks of heap walks may call this too.
jvmtiError get_own_cpu_time(Environment& /*env*/, jlong& nanos) {
  const Thread* thread = Thread::current();
  if (thread != nullptr && thread->current_thread != thread->carrier_thread)
    return JVMTI_ERROR_UNSUPPORTED_OPERATION;
  nanos = os::thread_cpu_nanos(gettid(), os::CpuTime::kUserAndSystem);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_cpu_time(Call& call, JavaThread target, jlong& nanos) {
  if (is_virtual(target.peek())) return JVMTI_ERROR_UNSUPPORTED_OPERATION;
  const ThreadListScope list{call.thread()};
  const Thread* thread = runtime::thread_behind(target.peek());
  nanos = thread == nullptr ? -1 : os::thread_cpu_nanos(thread->os_id, os::CpuTime::kUserAndSystem);
  return nanos < 0 ? JVMTI_ERROR_THREAD_NOT_ALIVE : JVMTI_ERROR_NONE;
}

}  // namespace

void add_timer_functions(FunctionTable& table) {
  using enum During;
  offer<describe_timer<JVMTI_TIMER_TOTAL_CPU>, kStartOrLive, Can::kGetOwnCpuTime>(
      table.GetCurrentThreadCpuTimerInfo);
  offer<get_own_cpu_time, kStartOrLive, Can::kGetOwnCpuTime>(table.GetCurrentThreadCpuTime);
  offer<describe_timer<JVMTI_TIMER_TOTAL_CPU>, kLive, Can::kGetCpuTime>(
      table.GetThreadCpuTimerInfo);
  offer<get_cpu_time, kLive, Can::kGetCpuTime>(table.GetThreadCpuTime);
  offer<describe_timer<JVMTI_TIMER_ELAPSED>, kAnyPhase>(table.GetTimerInfo);
  offer<get_time, kAnyPhase>(table.GetTime);
}

}  // namespace bromo::jvmti
