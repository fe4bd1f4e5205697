#include "api/jvmti/debugging/suspension.h"

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/hooks.h"
#include "api/jvmti/core/thread_flags.h"
#include "api/jvmti/core/thread_states.h"
#include "api/jvmti/heap/allocation_events.h"
#include "base/os/os.h"
#include "heap/access.h"
#include "layout/frames/frame_walker.h"
#include "linker/tables/library_members.h"
#include "linker/tables/well_known.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/virtual_threads.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

linker::BootMethod interrupt_method{library::thread_class, "interrupt", "()V"};

// Suspended threads sleep on this count, which changes only while the world is stopped.
uint32_t resumption_count = 0;

void sleep_while(Thread& thread, FunctionRef<bool()> is_held) {
  while (is_held()) {
    const uint32_t seen = resumption_count;
    const BlockedScope blocked{thread};
    os::futex_wait(resumption_count, seen);
  }
}

// Changes who is suspended. A caller that has suspended itself waits as its call ends.
void change_suspensions(Thread& self, FunctionRef<void()> change) {
  const WorldStop stop{self, "suspend or resume"};
  change();
  for (Thread* each = first_thread(); each != nullptr; each = each->next)
    update_thread(self, *each);
  fetch_add(resumption_count, 1);
  os::futex_wake_all(resumption_count);
}

template <bool kSuspend>
jvmtiError set_suspended(Ref java_thread) {
  if (!is_alive(java_thread)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (is_suspended(java_thread) == kSuspend)
    return kSuspend ? JVMTI_ERROR_THREAD_SUSPENDED : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  LockedState { java_thread, LockedState::kCreate } -> is_suspended = kSuspend;
  return JVMTI_ERROR_NONE;
}

template <bool kSuspend>
jvmtiError change_one(Call& call, JavaThread target) {
  jvmtiError error = JVMTI_ERROR_NONE;
  change_suspensions(call.thread(), [&] { error = set_suspended<kSuspend>(target.peek()); });
  return error;
}

jvmtiError resume_thread(Call& call, NamedThread target) { return change_one<false>(call, target); }

template <bool kSuspend>
jvmtiError change_list(Call& call, jint count, const jthread& threads, jvmtiError& results) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  change_suspensions(call.thread(), [&] {
    for (jint i = 0; i < count; ++i) {
      const jthread thread = (&threads)[i];
      const bool is_valid = Argument<NamedThread>::check(thread) == JVMTI_ERROR_NONE;
      (&results)[i] = is_valid
                          ? set_suspended<kSuspend>(Argument<JavaThread>::convert(thread).peek())
                          : JVMTI_ERROR_INVALID_THREAD;
    }
  });
  return JVMTI_ERROR_NONE;
}

template <bool kSuspend>
jvmtiError change_virtual_threads(Call& call, jint count, const jthread* exceptions) {
  if (!call.env.has(Can::kUseVirtualThreads)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (count > 0 && exceptions == nullptr) return JVMTI_ERROR_NULL_POINTER;
  std::vector<std::pair<Handle, bool>> kept;
  for (const jthread thread : std::span(exceptions, count)) {
    const Handle object = Argument<Handle>::convert(thread);
    if (!is_virtual(object.peek())) return JVMTI_ERROR_INVALID_THREAD;
    kept.emplace_back(object, false);
  }
  change_suspensions(call.thread(), [&] {
    for (auto& [thread, was_suspended] : kept) was_suspended = is_suspended(thread.peek());
    suspends_virtual_threads = kSuspend;
    for_each_thread_state([](JavaThreadState& state, bool is_virtual) {
      if (is_virtual) state.is_suspended.reset();
    });
    for (const auto& [thread, was_suspended] : kept) {
      if (const LockedState state{thread.peek(), LockedState::kCreate})
        state->is_suspended = was_suspended;
    }
  });
  return JVMTI_ERROR_NONE;
}

void interrupt_platform_thread(Ref java_thread) {
  atomic_exchange(library::thread_interrupted.at<bool>(java_thread), true);
  runtime::interrupt(java_thread);
}

jvmtiError interrupt_thread(Call& call, JavaThread target) {
  if (!is_alive(target.peek())) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (is_virtual(target.peek()))
    return interrupt_method.call(call.thread(), {target}) ? JVMTI_ERROR_NONE : JVMTI_ERROR_INTERNAL;
  interrupt_platform_thread(target.peek());
  return JVMTI_ERROR_NONE;
}

jvmtiError stop_thread(Call& call, NamedThread target, jobject throwable) {
  if (throwable == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (const jvmtiError error = Argument<Object>::check(throwable)) return error;
  const Object exception = Argument<Object>::convert(throwable);
  if (!heap::is_instance(exception.peek(), *linker::well_known.throwable))
    return JVMTI_ERROR_INVALID_OBJECT;
  Thread& self = call.thread();
  const WorldStop stop{self, "stop a thread"};
  const Ref java_thread = target.peek();
  if (!is_alive(java_thread)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (is_virtual(java_thread)) {
    if (!is_current_or_suspended(self, java_thread)) return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
    if (executor_of(java_thread) == nullptr) return JVMTI_ERROR_OPAQUE_FRAME;
  } else {
    interrupt_platform_thread(java_thread);
  }
  LockedState { java_thread, LockedState::kCreate } -> stop_exception = HeldValue{exception.peek()};
  update_java_thread(self, self.handle(java_thread));
  return JVMTI_ERROR_NONE;
}

// A foreign call does not look for an exception, so the poll after it has to throw.
bool can_take_exception(Thread& thread) {
  const ActivationWalker top{thread};
  return !top.done() && top.method().handle_primitive == HandlePrimitive::kNone &&
         !ToolState::of(thread).is_switching;
}

}  // namespace

void wait_for_resumption(Thread& thread, Handle java_thread) {
  if (is_suspended(java_thread.peek())) runtime::let_other_waiters_pass(java_thread.peek());
  sleep_while(thread, [&] { return is_suspended(java_thread.peek()); });
}

void on_tool_request(Thread& thread, bool may_throw) {
  const HandleScope handles{thread};
  post_allocations(thread);
  sleep_while(thread, [&] { return thread.is_suspended; });
  bool has_exception = false;
  if (const LockedState state{thread.current_thread}; state && state->stop_exception.is_object()) {
    has_exception = !may_throw || !can_take_exception(thread);
    if (!has_exception)
      thread.pending_exception = std::exchange(state->stop_exception, {}).object();
  }
  store_release(thread.has_tool_request,
                has_exception || !ToolState::of(thread).allocations.empty());
}

void add_suspension_functions(FunctionTable& table) {
  constexpr During kLive = During::kLive;
  offer<change_one<true>, kLive, Can::kSuspend>(table.SuspendThread);
  offer<resume_thread, kLive, Can::kSuspend>(table.ResumeThread);
  offer<change_list<true>, kLive, Can::kSuspend>(table.SuspendThreadList);
  offer<change_list<false>, kLive, Can::kSuspend>(table.ResumeThreadList);
  offer<change_virtual_threads<true>, kLive, Can::kSuspend>(table.SuspendAllVirtualThreads);
  offer<change_virtual_threads<false>, kLive, Can::kSuspend>(table.ResumeAllVirtualThreads);
  offer<interrupt_thread, kLive, Can::kSignalThread>(table.InterruptThread);
  offer<stop_thread, kLive, Can::kSignalThread>(table.StopThread);
}

}  // namespace bromo::jvmti
