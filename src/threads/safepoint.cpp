// The list of threads, and the protocol that stops them.
//
// A stopper raises the target's `stop_requested`, arms its poll word, and waits until its state is
// not running. A thread that starts running stores its state and then reads its poll word. Both
// sides have a full fence between their store and their load, so either the stopper waits for the
// thread or the thread sees the request. Only the thread itself disarms its poll word, and it looks
// for a request again afterwards, so none is lost.
#include "threads/safepoint.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>

#include "base/mutex.h"
#include "base/options/options.h"
#include "base/os/os.h"
#include "base/os/os_thread.h"
#include "layout/metadata/vm_descriptor.h"
#include "threads/lock_reservations.h"
#include "threads/recorder_hooks.h"
#include "threads/safepoint_statistics.h"
#include "threads/stubs.h"

namespace bromo {
namespace {

constexpr size_t kFirstLockCapacity = 15;

// The launcher and native code size their threads' stacks without our margin. On a small one the
// margin gives way, down to the 80 KB that the JDK's native libraries count on.
constexpr size_t kLeastJavaStackBytes = 64 * kKiB;
constexpr size_t kLeastStackMarginBytes = Thread::kReservedStackBytes + 80 * kKiB;

constinit Mutex list_mutex;
Thread* list_owner = nullptr;
uint32_t list_depth = 0;
Thread* all_threads = nullptr;
Thread* spare_threads = nullptr;
// The list's threads, unordered.
[[clang::no_destroy]] constinit std::vector<Thread*> thread_array;

bool is_world_stopped = false;
uint32_t release_count = 0;  // A futex: stopped threads sleep on it.
uint32_t arrival_count = 0;  // A futex: the stopper sleeps on it.
bool stopper_is_sleeping = false;

// Only the list's owner changes `stop_requested`. A full fence must follow.
void request_stop(Thread& target) {
  store_relaxed(target.stop_requested, target.stop_requested + 1);
  store_release(target.poll_word, kPollArmed);
}

// Thousands of idle threads are all out of the cache, and the list would fetch them one by one.
void prefetch_threads() {
  for (const Thread* thread : thread_array) {
    __builtin_prefetch(&thread->poll_word, 1);
    __builtin_prefetch(&thread->state);
    __builtin_prefetch(&thread->next);
    __builtin_prefetch(&thread->stop_requested, 1);
  }
}

// A thread that leaves for native code tells nobody, so the sleep has to be short.
void await_stop(const Thread& target) {
  constexpr int64_t kSpinNanos = 30'000;
  constexpr int64_t kSleepNanos = 100'000;
  const auto is_running = [&] { return load_acquire(target.state) == ThreadState::kRunning; };
  if (!is_running()) return;
  const int64_t spin_end = os::deadline_after(kSpinNanos);
  while (is_running() && os::monotonic_nanos() < spin_end) {
  }
  atomic_exchange(stopper_is_sleeping, true);
  for (uint32_t seen = load_acquire(arrival_count); is_running();
       seen = load_acquire(arrival_count)) {
    os::futex_wait(arrival_count, seen, os::deadline_after(kSleepNanos));
  }
  store_relaxed(stopper_is_sleeping, false);
}

// Returns false if an outer scope still stops the thread.
bool withdraw_request(Thread& target) {
  const uint32_t others = target.stop_requested - 1;
  store_release(target.stop_requested, others);
  return others == 0;
}

void process_stack(Thread& owner) {
  if (load_acquire(owner.root_status) != RootStatus::kInUse)
    hooks.process_stack(owner, Thread::kAllFrames);
}

// A tool that observes the thread may make it leave frames without a poll.
void process_newest_frames(Thread& self) {
  if (load_acquire(self.root_status) == RootStatus::kInUse &&
      self.visited_watermark == Thread::kAllFrames) {
    return;
  }
  const bool has_exit_frame = self.anchor != 0 && (self.anchor & kNativeAnchor) == 0;
  const Address newest =
      has_exit_frame ? at_address<FrameLink>(self.anchor)->caller_fp : self.anchor & ~kNativeAnchor;
  self.visited_watermark = 0;
  self.process_frames_through(self.traced_events != 0 ? Thread::kAllFrames
                                                      : std::max<Address>(newest, 1));
}

void process_all_stacks() {
  for (Thread* thread = all_threads; thread != nullptr; thread = thread->next)
    process_stack(*thread);
}

void wake_stopped_threads() {
  fetch_add(release_count, 1);
  os::futex_wake_all(release_count);
}

void sleep_until_released(Thread& thread) {
  store_release(thread.state, ThreadState::kBlocked);
  fetch_add(arrival_count, 1);
  if (load_acquire(stopper_is_sleeping)) os::futex_wake_all(arrival_count);
  for (uint32_t seen = load_acquire(release_count); load_acquire(thread.stop_requested) != 0;
       seen = load_acquire(release_count)) {
    os::futex_wait(release_count, seen);
  }
  atomic_exchange(thread.state, ThreadState::kRunning);
}

// Returns false if a request has come in, which leaves the poll armed.
bool try_disarm(Thread& thread) {
  static_assert(Thread::kAllFrames == kPollDisarmed);
  atomic_exchange(
      thread.poll_word,
      std::min(thread.watermark != 0 ? thread.watermark : kPollDisarmed, thread.visited_watermark));
  if (load_acquire(thread.has_tool_request)) store_relaxed(thread.poll_word, kPollArmed);
  if (load_acquire(thread.stop_requested) == 0) return true;
  store_relaxed(thread.poll_word, kPollArmed);
  return false;
}

// Under `ulimit -s unlimited`, the stack of a process's first thread reaches to the next mapping,
// and a recursion would use up the memory before it overflowed.
size_t first_thread_stack_bytes(Address top) {
  constexpr size_t kUsualLimitBytes = 8 * kMiB;
  const size_t used = top - address_of(__builtin_frame_address(0));
  return used +
         std::max(kUsualLimitBytes, options().thread_stack_bytes + Thread::kStackMarginBytes);
}

void find_stack(Thread& thread, pthread_t owner) {
  pthread_attr_t attributes;
  if (pthread_getattr_np(owner, &attributes) != 0) exit_for_lack_of_memory("a new thread");
  void* bottom = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  thread.stack_top = address_of(bottom) + size;
  if (thread.os_id == getpid()) size = std::min(size, first_thread_stack_bytes(thread.stack_top));
  thread.stack_bottom = thread.stack_top - size;
  thread.stack_margin_bytes = std::clamp(size - std::min(size, kLeastJavaStackBytes),
                                         kLeastStackMarginBytes, Thread::kStackMarginBytes);
  thread.stack_limit = thread.normal_stack_limit();
}

// async-profiler finds its way from a signal to the thread through a key of the C library, which it
// recognises by holding what `Thread.eetop` does.
Thread* publish_to_profilers(Thread* current) {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    BROMO_CHECK(pthread_key_create(&made, nullptr) == 0);
    return made;
  }();
  pthread_setspecific(key, current);
  return current;
}

}  // namespace

Thread& Thread::attach() {
  BROMO_CHECK(current_ == nullptr);
  const MutexLock lock{list_mutex};
  return *(current_ =
               publish_to_profilers(&enlist(pthread_self(), gettid(), ThreadState::kRunning)));
}

Thread& Thread::attach_child(pthread_t child) {
  BROMO_ASSERT(load_relaxed(list_owner) == current_ && !is_world_stopped);
  return enlist(child, os::thread_id_of(child), ThreadState::kBlocked);
}

void Thread::become_current() {
  BROMO_ASSERT(os_id == gettid());
  current_ = publish_to_profilers(this);
  start_running();
}

Thread& Thread::enlist(pthread_t owner, int os_id, ThreadState state) {
  Thread* thread = spare_threads;
  if (thread == nullptr) {
    thread = new Thread;
  } else {
    spare_threads = thread->next;
    thread->~Thread();
    new (thread) Thread;
  }
  thread->jni_functions = hooks.jni_functions;
  thread->poll_word = kPollDisarmed;
  thread->create_handle_stack();
  thread->lock_base = thread->lock_top = new LockEntry[kFirstLockCapacity + 1]{} + 1;
  thread->lock_limit = thread->lock_base + kFirstLockCapacity;
  thread->os_id = os_id;
  thread->state = state;
  find_stack(*thread, owner);
  if (hooks.thread_attached != nullptr) hooks.thread_attached(*thread);
  thread->link_in_list_ = &all_threads;
  thread->index_in_array_ = thread_array.size();
  thread_array.push_back(thread);
  thread->next = all_threads;
  if (thread->next != nullptr) thread->next->link_in_list_ = &thread->next;
  store_release(all_threads, thread);  // The inspector may look at any moment.
  return *thread;
}

void Thread::detach() {
  BROMO_CHECK(this == current_ && anchor == 0);
  const ThreadListScope list{*this};
  if (hooks.thread_detaching != nullptr) hooks.thread_detaching(*this);
  stop_reserving_locks(*this);
  *link_in_list_ = next;
  if (next != nullptr) next->link_in_list_ = link_in_list_;
  thread_array.back()->index_in_array_ = index_in_array_;
  thread_array[index_in_array_] = thread_array.back();
  thread_array.pop_back();
  next = std::exchange(spare_threads, this);
  current_ = publish_to_profilers(nullptr);
  destroy_handle_stack();
  delete[] (lock_base - 1);
  operator delete(deoptimization_buffer);
}

void Thread::wait_while_stopped() {
  while (!try_disarm(*this)) sleep_until_released(*this);
  process_newest_frames(*this);
}

void Thread::process_own_stack(Address fp) {
  visited_watermark = hooks.process_stack(*this, fp);
  try_disarm(*this);
}

void Thread::set_watermark(Address fp) {
  watermark = fp;
  try_disarm(*this);
}

ThreadListScope::ThreadListScope(Thread& self) {
  if (load_relaxed(list_owner) != &self) {
    BROMO_ASSERT(self.no_safepoint_depth == 0);
    if (!list_mutex.try_lock()) {
      const BlockedScope blocked{self};
      list_mutex.lock();
    }
    store_relaxed(list_owner, &self);
  }
  ++list_depth;
}

ThreadListScope::~ThreadListScope() {
  if (--list_depth != 0) return;
  store_relaxed(list_owner, nullptr);
  list_mutex.unlock();
}

Thread* first_thread() { return all_threads; }

void publish_thread_list() { vm_descriptor().first_thread = &all_threads; }

ThreadStop::ThreadStop(Thread& self, Thread& target) : list_{self} {
  if (&target == &self) process_stack(self);
  if (&target == &self || is_world_stopped) return;
  stopped_ = &target;
  request_stop(target);
  full_fence();
  await_stop(target);
  process_stack(target);
}

ThreadStop::~ThreadStop() {
  if (stopped_ == nullptr) return;
  withdraw_request(*stopped_);
  wake_stopped_threads();
}

WorldStop::WorldStop(Thread& self, const char* reason, Frames frames)
    : list_{self}, self_{self}, reason_{reason}, is_outermost_{!is_world_stopped} {
  if (!is_outermost_) return;
  start_nanos_ = os::monotonic_nanos();
  prefetch_threads();
  for (Thread* thread = all_threads; thread != nullptr; thread = thread->next) {
    if (thread != &self) request_stop(*thread);
  }
  full_fence();
  for (const Thread* thread = all_threads; thread != nullptr; thread = thread->next) {
    if (thread != &self) await_stop(*thread);
  }
  store_relaxed(is_world_stopped, true);
  if (frames == Frames::kUpToDate) process_all_stacks();
  stopped_nanos_ = os::monotonic_nanos();
}

WorldStop::~WorldStop() {
  if (!is_outermost_) {
    process_all_stacks();
    return;
  }
  const int64_t end_nanos = os::monotonic_nanos();
  store_relaxed(is_world_stopped, false);
  for (Thread* thread = all_threads; thread != nullptr; thread = thread->next) {
    if (thread != &self_ && !withdraw_request(*thread)) process_stack(*thread);
  }
  wake_stopped_threads();
  process_newest_frames(self_);
  record_safepoint(reason_, start_nanos_, stopped_nanos_, end_nanos);
  notify_recorder(recorder_hooks.world_was_stopped, self_, reason_, start_nanos_, stopped_nanos_,
                  end_nanos);
}

bool world_is_stopped() { return load_relaxed(is_world_stopped); }

}  // namespace bromo
