#include "runtime/monitors/monitor_protocol.h"

#include <algorithm>

#include "base/options/options.h"
#include "base/os/os.h"
#include "heap/identity_hash.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/virtual_threads.h"
#include "target/spin_pause.h"
#include "threads/lock_reservations.h"
#include "threads/recorder_hooks.h"

namespace bromo::runtime {
namespace {

using Kind = MonitorQueues::Kind;
using State = Waiter::State;

// Each spin round pauses twice as long as the one before, so that the owner keeps the cache line.
constexpr int kFewestSpinRounds = 3;
constexpr int kMostSpinRounds = 9;

// Adaptive spinning: how many rounds beyond the fewest have lately paid. Monitors of one class tend
// to be alike.
uint8_t& spin_credit(Ref object) {
  static constinit uint8_t credits[256];
  return credits[raw(class_of(object).id()) % std::size(credits)];
}

// Retries only because another thread may be setting the hash bits of the same word.
bool change_lock_state(Ref object, LockState from, LockState to) {
  for (Header seen = load_relaxed(object.header()); seen.lock_state() == from;
       seen = load_relaxed(object.header())) {
    if (compare_and_set(object.header(), seen, seen.with(to))) return true;
  }
  return false;
}

// The waiter may be gone after this.
void mark_woken(Waiter& waiter, bool has_successors) {
  waiter.has_successors = has_successors;
  store_release(waiter.state, State::kWoken);
}

void take_awaited(Thread& thread, bool has_successors) {
  while (!try_acquire(thread.awaited_object, has_successors)) {
    Waiter waiter{&thread, State::kEntering};
    {
      MonitorQueues queue{thread.awaited_object};
      if (!inflate(thread.awaited_object)) continue;
      queue.append(waiter);
    }
    const JavaStatusScope status{thread, JavaThreadStatus::kBlocked};
    sleep_until_woken(thread, waiter);
    has_successors = waiter.has_successors;
  }
}

}  // namespace

bool try_acquire(Ref object, bool has_successors) {
  const LockState state = has_successors ? LockState::kInflated : LockState::kHeld;
  if (change_lock_state(object, LockState::kFree, state)) return true;
  if (options().processor_count == 1) return false;
  uint8_t& credit = spin_credit(object);
  const int rounds = kFewestSpinRounds + load_relaxed(credit);
  const auto adapt = [&](int change) {
    const int next = std::clamp(rounds + change, kFewestSpinRounds, kMostSpinRounds);
    if (next != rounds) store_relaxed(credit, static_cast<uint8_t>(next - kFewestSpinRounds));
  };
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < 2 << round; ++i) spin_pause();
    if (change_lock_state(object, LockState::kFree, state)) {
      adapt(2);
      return true;
    }
  }
  adapt(-1);
  return false;
}

bool forbid_reservation(Thread& thread, Handle object) {
  heap::identity_hash(object.peek());
  return revoke_reservation(thread, object);
}

bool try_enter(Thread& thread, Handle object) {
  const bool is_reserved = load_relaxed(object.peek().header()).reserver() != 0;
  if (!is_reserved && try_acquire(object.peek(), false)) return true;
  return (forbid_reservation(thread, object) || is_reserved) && try_acquire(object.peek(), false);
}

bool inflate(Ref object) {
  return change_lock_state(object, LockState::kHeld, LockState::kInflated) ||
         lock_state(object) == LockState::kInflated;
}

void sleep_until_woken(Thread& thread, const Waiter& waiter) {
  const BlockedScope blocked{thread};
  while (load_acquire(waiter.state) != State::kWoken) thread.wakeup.park(os::kNoDeadline);
}

void acquire_awaited(Thread& thread, bool has_successors) {
  take_awaited(thread, has_successors);
  yield_while_suspended(thread);
  thread.awaited_object = {};
}

void yield_while_suspended(Thread& thread) {
  while (load_acquire(thread.is_suspended)) {
    release(thread.awaited_object);
    {
      const JavaStatusScope status{thread, JavaThreadStatus::kBlocked};
      thread.handle_tool_requests();
    }
    take_awaited(thread, false);
  }
}

// A release wakes the first waiter of each entry queue. An unmounted thread alone might never run,
// if every carrier is asleep in the other queue; and that queue alone could starve it.
void release(Ref object) {
  if (change_lock_state(object, LockState::kHeld, LockState::kFree)) return;
  notify_recorder(recorder_hooks.monitor_releasing, object);
  Thread* sleeper = nullptr;
  Ref virtual_thread;
  {
    MonitorQueues queue{object};
    BROMO_CHECK(change_lock_state(object, LockState::kInflated, LockState::kFree));
    Waiter* mounted = queue.take_first(Kind::kEntry);
    Waiter* unmounted = queue.take_first(Kind::kUnmountedEntry);
    if (mounted != nullptr) {
      sleeper = mounted->thread;
      mark_woken(*mounted, queue.has_entering());
    }
    if (unmounted != nullptr) {
      virtual_thread = Handle{unmounted->virtual_thread}.peek();
      mark_woken(*unmounted, queue.has_entering());
    }
  }
  if (sleeper != nullptr) sleeper->wakeup.unpark();
  if (!virtual_thread.is_null()) unblock(virtual_thread);
}

// Whoever holds the lock then releases it through the queue.
void wake_successor(Ref object) {
  while (!change_lock_state(object, LockState::kFree, LockState::kInflated)) {
    const MonitorQueues queue{object};
    if (inflate(object)) return;
  }
  release(object);
}

}  // namespace bromo::runtime
