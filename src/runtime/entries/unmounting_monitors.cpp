// The entry points at which a virtual thread that has to wait for a monitor, or on one, gives up
// its carrier. One that is pinned, or has no memory for its frames, sleeps like any other thread.
#include "heap/roots/root_table.h"
#include "runtime/continuations/freezing.h"
#include "runtime/entry_points.h"
#include "runtime/frames/exceptions.h"
#include "runtime/monitors/monitor_protocol.h"
#include "runtime/monitors/monitors.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/virtual_threads.h"
#include "threads/recorder_hooks.h"

namespace bromo::runtime {
namespace {

using State = Waiter::State;

constinit heap::RootTable unmounted_threads{"virtual threads at monitors",
                                            heap::RootStrength::kStrong};

// What is left to do once the monitor has been taken.
enum class Completion : uint8_t { kPushLock, kEndNotifiedWait, kEndOtherWait };

struct UnmountedWaiter : Waiter, Immovable {
  UnmountedWaiter(const Thread& thread, State initial, Completion then)
      : Waiter{.state = initial, .virtual_thread = unmounted_threads.add(thread.current_thread)},
        completion{then} {}
  ~UnmountedWaiter() { unmounted_threads.remove(virtual_thread); }

  Completion completion;
  bool has_left = false;
};

void leave_queue(UnmountedWaiter& waiter, const ThreadRecord& thread) {
  if (std::exchange(waiter.has_left, true)) return;
  // A woken waiter has been taken out of the queue, and nobody else touches it again.
  if (load_acquire(waiter.state) != State::kWoken) {
    MonitorQueues queue{thread.awaited_object};
    if (waiter.state != State::kWoken) queue.remove(waiter);
  }
  if (thread.is_waiting && waiter.state != State::kWaiting)
    waiter.completion = Completion::kEndNotifiedWait;
}

bool can_unmount(Thread& thread, Suspension& suspension) {
  return suspension.pinning() == Pinning::kNone &&
         try_to_allocate(thread, [&] { return suspension.reserve(); });
}

// The library announces only the mounts and unmounts that it starts itself.
void announce(Thread& thread, VirtualThreadStep step) {
  notify_tools(tool_hooks.virtual_thread, thread, Handle{&thread.current_thread}, step);
}

// A tool that hears of an unmount may walk the stack, so the whole stack is thawed first.
class Unmounting : public Suspension {
 public:
  explicit Unmounting(Thread& thread)
      : Unmounting{thread, load_acquire(tool_hooks.virtual_thread) != nullptr} {}

  const Resumption* announce_and_freeze(Thread& thread, UnmountedWaiter* waiter) {
    if (is_watched_) announce(thread, VirtualThreadStep::kUnmounting);
    return freeze(waiter);
  }

 private:
  Unmounting(Thread& thread, bool is_watched)
      : Suspension{thread, is_watched ? FrozenFrames::kThaw : FrozenFrames::kSkip},
        is_watched_{is_watched} {}

  bool is_watched_;
};

void complete(Thread& thread, Handle object, Completion completion) {
  if (completion == Completion::kPushLock) {
    thread.push_lock({object.peek(), 0});
    return announce_monitor(thread, MonitorEvent::kEntered, object, 0);
  }
  const bool is_unnotified = completion == Completion::kEndOtherWait;
  announce_monitor(thread, MonitorEvent::kWaited, object, is_unnotified && !is_interrupted(thread));
  if (is_unnotified && take_interrupt(thread)) {
    static_cast<void>(thread.raise(Error::kInterrupted));
  }
}

// Returns null once the thread has the monitor that it awaits, and the completion has run.
const Resumption* acquire_or_unmount(Thread& thread, bool has_successors, Completion completion) {
  const HandleScope scope{thread};
  const Handle object = thread.handle(thread.awaited_object);
  while (!try_acquire(object.peek(), has_successors)) {
    const HandleScope attempt{thread};
    Unmounting suspension{thread};
    if (!can_unmount(thread, suspension)) {
      acquire_awaited(thread, has_successors);
      complete(thread, object, completion);
      return nullptr;
    }
    UnmountedWaiter* waiter = nullptr;
    {
      MonitorQueues queue{object.peek()};
      if (!inflate(object.peek())) continue;
      waiter = new UnmountedWaiter{thread, State::kEntering, completion};
      queue.append(*waiter);
    }
    mark_blocking(thread.current_thread);
    return suspension.announce_and_freeze(thread, waiter);
  }
  yield_while_suspended(thread);
  thread.awaited_object = {};
  complete(thread, object, completion);
  return nullptr;
}

// If it fails, the object is the thread's awaited one.
bool enters_at_once(Thread& thread, Handle object) {
  const bool has_entered = try_enter(thread, object);
  if (has_entered) {
    thread.push_lock({object.peek(), 0});
  } else {
    thread.awaited_object = object.peek();
  }
  return has_entered;
}

const Resumption* enter_or_unmount(Thread& thread, RefBits argument) {
  const Ref object = Ref::from_bits(argument);
  if (runs_virtual_thread(thread) && !holds_monitor(thread, object)) {
    if (const HandleScope scope{thread}; enters_at_once(thread, thread.handle(object)))
      return nullptr;
    announce_monitor(thread, MonitorEvent::kContended, Handle{&thread.awaited_object}, 0);
    return acquire_or_unmount(thread, false, Completion::kPushLock);
  }
  const HandleScope scope{thread};
  enter_monitor(thread, thread.handle(object));
  return nullptr;
}

// Returns null if the wait is over, perhaps with an exception.
const Resumption* wait_or_unmount(Thread& thread, RefBits argument, int64_t millis) {
  const HandleScope scope{thread};
  const Handle object = thread.handle(Ref::from_bits(argument));
  announce_monitor(thread, MonitorEvent::kWait, object, millis);
  if (runs_virtual_thread(thread) && holds_monitor(thread, object.peek()) && millis >= 0 &&
      !is_interrupted(thread)) {
    forbid_reservation(thread, object);
    Unmounting suspension{thread};
    if (can_unmount(thread, suspension)) {
      auto* waiter = new UnmountedWaiter{thread, State::kWaiting, Completion::kEndOtherWait};
      mark_waiting(thread.current_thread, millis);
      thread.awaited_object = object.peek();
      thread.is_waiting = true;
      MonitorQueues{object.peek()}.append(*waiter);
      release(object.peek());
      return suspension.announce_and_freeze(thread, waiter);
    }
  }
  static_cast<void>(wait_on_monitor(thread, object, millis));
  return nullptr;
}

// The library also mounts a thread for a timeout, an interrupt or a stale permit.
const Resumption* retry_after_mounting(Thread& thread, UnmountedWaiter* waiter) {
  announce(thread, VirtualThreadStep::kMounted);
  leave_queue(*waiter, thread);
  const Completion completion = waiter->completion;
  const bool has_successors = waiter->has_successors;
  delete waiter;
  thread.is_waiting = false;
  return acquire_or_unmount(thread, has_successors, completion);
}

}  // namespace

void let_other_waiters_pass(Ref virtual_thread) {
  const Ref continuation = continuation_of(virtual_thread);
  auto* waiter = static_cast<UnmountedWaiter*>(frozen_waiter(continuation));
  if (waiter == nullptr) return;
  const auto stack = copy_frozen_stack(continuation);
  leave_queue(*waiter, stack->thread());
  if (std::exchange(waiter->has_successors, false)) wake_successor(stack->thread().awaited_object);
}

void monitor_enter(Thread* thread, RefBits object) {
  resume_if_suspended(*thread, enter_or_unmount(*thread, object));
}

void monitor_wait(Thread* thread, RefBits object, int64_t millis) {
  resume_if_suspended(*thread, wait_or_unmount(*thread, object, millis));
}

int32_t finish_suspended_call(Thread* thread, void* waiter) {
  if (waiter != nullptr) {
    resume_if_suspended(*thread,
                        retry_after_mounting(*thread, static_cast<UnmountedWaiter*>(waiter)));
  }
  return raw(Pinning::kNone);
}

}  // namespace bromo::runtime
