// The locks that agents use among themselves.
//
// Any thread may use a raw monitor in any phase, attached or not, and even while the world is
// stopped. So the VM is entered only without the monitor: to wait for a resumption, to look at the
// interrupt flag, or to pin.
//
// The owner is an OS thread. A virtual thread stays pinned while it holds a monitor: if it
// unmounted, the threads that wait for the monitor could take up every carrier.

#include "api/jvmti/core/call.h"
#include "base/mutex.h"
#include "base/os/os.h"
#include "linker/tables/library_members.h"
#include "runtime/continuations/continuations.h"
#include "runtime/threads/java_threads.h"

namespace bromo::jvmti {
namespace {

// Returns the current thread if it is a Java thread in an agent's code, else null.
Thread* native_java_thread() {
  Thread* thread = Thread::current();
  const bool qualifies = thread != nullptr && thread->state == ThreadState::kNative &&
                         !thread->carrier_thread.is_null();
  return qualifies ? thread : nullptr;
}

Address own_identity() {
  static constinit thread_local char marker = 0;
  return address_of(&marker);
}

// Returns false if the caller is not a virtual thread.
bool change_pins(Throws<void> (*change)(Thread&)) {
  Thread* thread = native_java_thread();
  if (thread == nullptr ||
      load_relaxed(thread->current_thread) == load_relaxed(thread->carrier_thread))
    return false;
  const RunningScope running{*thread};
  const HandleScope handles{*thread};
  const Handle exception = thread->take_exception();
  const bool is_changed = static_cast<bool>(change(*thread));
  thread->pending_exception = exception.peek();
  return is_changed;
}

bool take_interrupt(Thread* thread) {
  if (thread == nullptr) return false;
  const RunningScope running{*thread};
  if (!runtime::take_interrupt(*thread)) return false;
  // The flag just cleared was the carrier's, which the library sets after the virtual thread's own.
  if (thread->current_thread != thread->carrier_thread)
    store_release(library::thread_interrupted.at<bool>(thread->current_thread), false);
  return true;
}

class RawMonitor : Immovable {
 public:
  ~RawMonitor() { store_relaxed(mark_, 0); }

  bool is_valid() const { return load_relaxed(mark_) == kValid; }
  bool is_free() const { return load_relaxed(owner_) == kNobody; }
  bool is_owned() const { return load_relaxed(owner_) == own_identity(); }

  void enter() {
    if (is_owned()) {
      ++count_;
    } else {
      const bool pins = change_pins(runtime::pin);
      acquire(1);
      pins_owner_ = pins;
    }
  }

  void exit() {
    if (--count_ == 0) exit_fully();
  }

  void exit_fully() {
    const bool pins = pins_owner_;
    release();
    if (pins) change_pins(runtime::unpin);
  }

  // Returns false if the wait was interrupted.
  bool wait(int64_t deadline) {
    Thread* thread = native_java_thread();
    Parker own_parker;
    Waiter waiter{thread != nullptr ? &thread->wakeup : &own_parker};
    const uint32_t count = count_;
    const bool pins = pins_owner_;
    waiters_.push_back(&waiter);
    release();
    bool is_interrupted = false;
    for (bool has_time = true; has_time && !load_acquire(waiter.is_notified);) {
      is_interrupted = take_interrupt(thread);
      has_time = !is_interrupted && waiter.parker->park(deadline);
    }
    acquire(count);
    pins_owner_ = pins;
    std::erase(waiters_, &waiter);
    // A notification must not be lost with the thread that was interrupted.
    if (is_interrupted && waiter.is_notified) notify(false);
    return !is_interrupted;
  }

  // A waiter needs the monitor before it can leave, so the waiter outlasts this call.
  void notify(bool all) {
    const auto end = all || waiters_.empty() ? waiters_.end() : waiters_.begin() + 1;
    for (Waiter* waiter : std::ranges::subrange{waiters_.begin(), end}) {
      store_release(waiter->is_notified, true);
      waiter->parker->unpark();
    }
    waiters_.erase(waiters_.begin(), end);
  }

 private:
  static constexpr uint32_t kValid = 0x524D4F4E;
  static constexpr Address kNobody = 0;

  struct Waiter {
    Parker* parker;
    bool is_notified = false;
  };

  // A thread that was suspended while it waited must not hold the others up.
  void acquire(uint32_t count) {
    Thread* thread = native_java_thread();
    for (take(); thread != nullptr && load_acquire(thread->is_suspended); take()) {
      release();
      const RunningScope until_resumed{*thread};
    }
    count_ = count;
  }

  void take() {
    mutex_.lock();
    store_relaxed(owner_, own_identity());
  }

  void release() {
    store_relaxed(owner_, kNobody);
    mutex_.unlock();
  }

  uint32_t mark_ = kValid;
  Mutex mutex_;
  Address owner_ = kNobody;
  // Only the owner touches these fields.
  bool pins_owner_ = false;
  uint32_t count_ = 0;
  std::vector<Waiter*> waiters_;
};

}  // namespace

template <>
struct Argument<RawMonitor&> {
  static jvmtiError check(jrawMonitorID id) {
    return id != nullptr && convert(id).is_valid() ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_MONITOR;
  }
  static RawMonitor& convert(jrawMonitorID id) { return *reinterpret_cast<RawMonitor*>(id); }
};

namespace {

jvmtiError create(Environment& /*env*/, std::string_view /*name*/, jrawMonitorID& id) {
  id = reinterpret_cast<jrawMonitorID>(new RawMonitor);
  return JVMTI_ERROR_NONE;
}

jvmtiError destroy(Environment& /*env*/, RawMonitor& monitor) {
  if (!monitor.is_free() && !monitor.is_owned()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
  if (monitor.is_owned()) monitor.exit_fully();
  delete &monitor;
  return JVMTI_ERROR_NONE;
}

jvmtiError enter(Environment& /*env*/, RawMonitor& monitor) {
  monitor.enter();
  return JVMTI_ERROR_NONE;
}

jvmtiError exit(Environment& /*env*/, RawMonitor& monitor) {
  if (!monitor.is_owned()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
  monitor.exit();
  return JVMTI_ERROR_NONE;
}

jvmtiError wait(Environment& /*env*/, RawMonitor& monitor, jlong millis) {
  if (!monitor.is_owned()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
  return monitor.wait(os::deadline_of_timeout(millis)) ? JVMTI_ERROR_NONE : JVMTI_ERROR_INTERRUPT;
}

template <bool kAll>
jvmtiError notify(Environment& /*env*/, RawMonitor& monitor) {
  if (!monitor.is_owned()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
  monitor.notify(kAll);
  return JVMTI_ERROR_NONE;
}

}  // namespace

void add_raw_monitor_functions(FunctionTable& table) {
  using enum During;
  offer<create, kOnLoadOrLive>(table.CreateRawMonitor);
  offer<destroy, kOnLoadOrLive>(table.DestroyRawMonitor);
  offer<enter, kAnyPhase>(table.RawMonitorEnter);
  offer<exit, kAnyPhase>(table.RawMonitorExit);
  offer<wait, kAnyPhase>(table.RawMonitorWait);
  offer<notify<false>, kAnyPhase>(table.RawMonitorNotify);
  offer<notify<true>, kAnyPhase>(table.RawMonitorNotifyAll);
}

}  // namespace bromo::jvmti
