#include "runtime/threads/virtual_threads.h"

#include "base/os/os.h"
#include "heap/access.h"
#include "heap/roots/root_table.h"
#include "linker/tables/boot_members.h"
#include "runtime/continuations/continuations.h"
#include "runtime/threads/java_threads.h"

namespace bromo::runtime {
namespace {

using linker::BootField;

constinit linker::BootClass virtual_thread_class{"java/lang/VirtualThread"};
BootField state_field{virtual_thread_class, "state"};
BootField carrier_field{virtual_thread_class, "carrierThread"};
BootField continuation_field{virtual_thread_class, "cont"};
BootField notified_field{virtual_thread_class, "notified"};
BootField timeout_field{virtual_thread_class, "timeout"};
BootField is_listed_field{virtual_thread_class, "onWaitingList"};
BootField next_field{virtual_thread_class, "next"};

// The library's numbers for the VirtualThread states that matter here.
enum class State : int32_t {
  kNew = 0,
  kRunning = 2,
  kParked = 4,
  kPinned = 5,
  kTimedParked = 7,
  kTimedPinned = 8,
  kBlocking = 12,
  kBlocked = 13,
  kStartingToWait = 15,
  kWaiting = 16,
  kStartingTimedWait = 17,
  kTimedWaiting = 18,
  kTerminated = 99,
};

// Added to an unmounted thread's state while the library reads its stack.
constexpr int32_t kSuspendedBit = 1 << 8;

State& state_of(Ref virtual_thread) { return state_field.at<State>(virtual_thread); }

constinit Mutex unblock_mutex;
constinit heap::GlobalRoot first_to_unblock;
constinit Parker unblocker;

}  // namespace

bool is_virtual_thread(Ref java_thread) { return virtual_thread_class.is_instance(java_thread); }

bool runs_virtual_thread(const Thread& thread) {
  const Ref current = thread.current_thread;
  return current != thread.carrier_thread &&
         continuation_of(current) == innermost_continuation(thread) &&
         load_relaxed(state_of(current)) == State::kRunning;
}

Ref carrier_of(Ref virtual_thread) { return carrier_field.get(virtual_thread); }

Ref continuation_of(Ref virtual_thread) { return continuation_field.get(virtual_thread); }

JavaThreadStatus virtual_status_of(Ref virtual_thread) {
  switch (static_cast<State>(raw(load_acquire(state_of(virtual_thread))) & ~kSuspendedBit)) {
    case State::kNew: return JavaThreadStatus::kNew;
    case State::kTerminated: return JavaThreadStatus::kTerminated;
    case State::kParked:
    case State::kPinned: return JavaThreadStatus::kParked;
    case State::kTimedParked:
    case State::kTimedPinned: return JavaThreadStatus::kTimedParked;
    case State::kBlocking:
    case State::kBlocked: return JavaThreadStatus::kBlocked;
    case State::kWaiting: return JavaThreadStatus::kWaiting;
    case State::kTimedWaiting: return JavaThreadStatus::kTimedWaiting;
    case State::kRunning: {
      const Ref carrier = carrier_of(virtual_thread);
      return carrier.is_null() ? JavaThreadStatus::kRunnable : status_of(carrier);
    }
    default: return JavaThreadStatus::kRunnable;
  }
}

void mark_blocking(Ref virtual_thread) {
  store_release(state_of(virtual_thread), State::kBlocking);
}

void mark_waiting(Ref virtual_thread, int64_t millis) {
  store_relaxed(notified_field.at<bool>(virtual_thread), false);
  timeout_field.at<int64_t>(virtual_thread) = millis;
  store_release(state_of(virtual_thread),
                millis == 0 ? State::kStartingToWait : State::kStartingTimedWait);
}

// The library sets the state and then reads the `notified` flag, so one of the two sides makes the
// change.
void mark_notified(Ref virtual_thread) {
  atomic_exchange(notified_field.at<bool>(virtual_thread), true);
  if (!compare_and_set(state_of(virtual_thread), State::kWaiting, State::kBlocked)) {
    compare_and_set(state_of(virtual_thread), State::kTimedWaiting, State::kBlocked);
  }
}

// The library takes a thread off the list before it unblocks it, so once on the list is enough.
void unblock(Ref virtual_thread) {
  if (!compare_and_set(is_listed_field.at<bool>(virtual_thread), false, true)) return;
  {
    const MutexLock lock{unblock_mutex};
    next_field.set(virtual_thread, first_to_unblock.get().peek());
    first_to_unblock.set(virtual_thread);
  }
  unblocker.unpark();
}

Ref take_threads_to_unblock(Thread& thread) {
  for (;;) {
    {
      const MutexLock lock{unblock_mutex};
      if (const Ref first = first_to_unblock.get().peek(); !first.is_null()) {
        first_to_unblock.set(Ref{});
        return first;
      }
    }
    const BlockedScope blocked{thread};
    unblocker.park(os::kNoDeadline);
  }
}

}  // namespace bromo::runtime
