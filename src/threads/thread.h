// An operating-system thread that may touch the heap: a Java thread, or a compiler.
#pragma once

#include <pthread.h>

#include <vector>

#include "base/format.h"
#include "base/function_ref.h"
#include "layout/frames/frame.h"
#include "layout/frames/thread_record.h"
#include "threads/handle.h"
#include "threads/throws.h"

namespace bromo {

// A permit that one thread waits for and any thread grants. Grants do not add up.
class Parker {
 public:
  // Takes the permit, waiting for it until the monotonic deadline. The caller is not running.
  bool park(int64_t deadline);
  // The same until a time of the wall clock, even if that is set meanwhile.
  bool park_until_wall_time(int64_t nanos_since_epoch);
  void unpark();

 private:
  uint32_t state_ = 0;
};

// How often and how long a thread has waited, for ThreadMXBean.
struct WaitRecord {
  int64_t count = 0;
  int64_t total_nanos = 0;  // Without the present wait.
  int64_t since = 0;        // When the present wait began, or 0.
};

// The collector brings frames up to date after its pause, and passes over threads that stay idle.
// A thread that another has stopped is always kInUse. One that runs may be kStale, and have only
// its newest frames up to date.
enum class RootStatus : uint32_t { kInUse, kStale, kBeingVisited, kAllOld };

class Thread : public ThreadRecord, Immovable {
 public:
  // Registers the calling OS thread, and leaves it running.
  static Thread& attach();
  // Registers a new OS thread on its behalf, as blocked, so that its parent need not wait until it
  // is scheduled. The caller holds the thread list. The new thread then calls `become_current`.
  static Thread& attach_child(pthread_t child);
  void become_current();
  // The running current thread leaves the VM. Its memory is reused but never freed, so a racing
  // `unpark` is harmless.
  void detach();

  // Null on a thread that is not attached.
  static Thread* current() { return current_; }

  // --- Handles

  Handle handle(Ref object) {
    if (object.is_null()) return {};
    BROMO_ASSERT(state == ThreadState::kRunning);
    make_room_for_handles();
    *handle_top = object;
    return Handle{handle_top++};
  }

  // For one handle, or for all that a native method's wrapper pushes. So each entry into Java calls
  // it.
  void make_room_for_handles() {
    if (address_of(handle_top) - handle_room_start_ >= handle_room_bytes_) [[unlikely]]
      find_room_for_handles();
  }
  // It grows with each handle, though not always by one.
  size_t handle_depth() const;
  bool has_handle(const Ref* slot) const;

  // --- Exceptions

  bool has_exception() const { return !pending_exception.is_null(); }
  // The proof of an exception that is already pending.
  Thrown thrown() const {
    BROMO_ASSERT(has_exception());
    return {};
  }
  Thrown raise(Handle throwable) {
    pending_exception = throwable.peek();
    return thrown();
  }
  // Each of these runs the exception's constructor. Messages are in modified UTF-8.
  Thrown raise(Error error);
  template <typename... Args>
  Thrown raise(Error error, FormatString<Args...> pattern, const Args&... args) {
    return raise_with_message(error, format_text(pattern, fmt::make_format_args(args...)));
  }
  Thrown raise_with_message(Error error, const std::string& message, Handle cause = {});
  Handle take_exception() { return handle(std::exchange(pending_exception, Ref{})); }

  // --- Safepoints

  // A long loop in the VM calls this. Objects may move.
  void poll() {
    BROMO_ASSERT(no_safepoint_depth == 0);
    if (load_acquire(poll_word) == kPollArmed) [[unlikely]]
      wait_while_stopped();
  }
  void stop_running(ThreadState safe_state) {
    BROMO_ASSERT(state == ThreadState::kRunning && no_safepoint_depth == 0);
    store_release(state, safe_state);
  }
  void start_running() {
    BROMO_ASSERT(state != ThreadState::kRunning);
    // The exchange orders this store before the poll's load. A thread that stops others does the
    // same the other way round, so at least one of the two sees the other.
    atomic_exchange(state, ThreadState::kRunning);
    poll();
  }

  // Where a debugger can suspend the thread: it holds no lock of the VM and no bare reference.
  void heed_tools() {
    if (load_acquire(has_tool_request)) [[unlikely]]
      serve_tools(false);
  }
  // The same, on the way back to Java code: an exception from another thread may then be pending.
  void heed_tools_or_throw() {
    if (load_acquire(has_tool_request)) [[unlikely]]
      serve_tools(true);
  }
  // The slow path of every poll.
  void wait_while_stopped();

  // Makes the return from the frame at `fp` take the poll's slow path. 0 removes the watermark.
  void set_watermark(Address fp);

  // The running thread brings the references in its frames up to date, as far as the one at `fp`.
  // It must before it reads or resumes any but the newest, with no safepoint in between.
  void claim_frames_through(Address fp) {
    if (fp > visited_watermark) [[unlikely]]
      claim_own_roots(fp);
  }
  static constexpr Address kAllFrames = ~Address{0};

  // Visits the references in the thread's fields, handles, lock stack and frames.
  void visit_roots(FunctionRef<void(Ref&)> visit);
  void visit_roots_outside_frames(FunctionRef<void(Ref&)> visit);

  size_t lock_depth() const { return lock_top - lock_base; }
  void push_lock(LockEntry entry) { *extend_lock_stack(1) = entry; }
  // Returns the first of the new entries, which the caller fills in before the next safepoint.
  LockEntry* extend_lock_stack(size_t count) {
    if (count > static_cast<size_t>(lock_limit - lock_top)) [[unlikely]]
      enlarge_lock_stack(count);
    return std::exchange(lock_top, lock_top + count);
  }

  // --- Stack. From the top: Java frames, `stack_limit`, the reserved zone, room for the VM and for
  // native code, `stack_bottom`.

  static constexpr size_t kReservedStackBytes = 16 * kKiB;
  static constexpr size_t kNativeStackBytes = 112 * kKiB;
  // What a new thread's stack needs on top of what its Java frames may use.
  static constexpr size_t kStackMarginBytes = kReservedStackBytes + kNativeStackBytes;

  Address normal_stack_limit() const { return stack_bottom + stack_margin_bytes; }

  size_t stack_margin_bytes = kStackMarginBytes;  // Less on a small stack that is not our making.

  Address watermark = 0;
  // The thread's own note of `last_visited_fp`. The return from that frame takes the poll's slow
  // path.
  Address visited_watermark = kAllFrames;

  Parker permit;  // LockSupport's.
  Parker wakeup;  // For monitors and sleep, which recheck their own conditions.

  Resumption resumption{};
  void* deoptimization_buffer = nullptr;

  uint64_t allocated_bytes = 0;   // In buffers already retired, and outside buffers.
  int64_t pacing_debt_nanos = 0;  // Collecting that it owes for what it has allocated.
  std::vector<Ref> overwritten;   // What its marking barrier has seen, and not yet handed over.
  RootStatus root_status = RootStatus::kInUse;
  bool holds_movable_roots = false;  // Or may come to hold some: it has run since the pause.
  Address last_visited_fp = 0;       // While it is kStale. 0 if no frame is up to date.
  FrameLink first_stale_frame{};     // The caller of that frame.
  uint32_t no_safepoint_depth = 0;
  uint32_t stop_requested = 0;  // See safepoint.cpp.
  bool is_daemon = false;
  bool is_raising_out_of_memory = false;

  WaitRecord blocked_on_monitors;
  WaitRecord waited;  // Also asleep or parked.

  struct JniState* jni_state = nullptr;    // The JNI layer allocates and frees it.
  struct ToolState* tool_state = nullptr;  // JVMTI's, for `current_thread`.
  bool has_tool_request = false;           // It keeps the poll armed.
  bool is_suspended = false;               // It must not come to own a monitor.
  size_t buffer_cap = SIZE_MAX;  // For its next allocation buffer, so that a sample is not missed.

 private:
  static Thread& enlist(pthread_t owner, int os_id, ThreadState state);
  void create_handle_stack();
  void destroy_handle_stack();
  void find_room_for_handles();
  void enlarge_lock_stack(size_t added);

  // Where the top may be, in the segment that last held it.
  Address handle_room_start_ = 0;
  size_t handle_room_bytes_ = 0;

  // Its places in the list of all threads and in their array, so that it leaves without a search.
  Thread** link_in_list_ = nullptr;
  size_t index_in_array_ = 0;

  Thread() : ThreadRecord{} {}
  void serve_tools(bool may_throw);
  void claim_own_roots(Address fp);

  static constinit thread_local Thread* current_;
};

// While it lasts, the thread reaches no safepoint, so bare references stay valid.
class NoSafepoint : Immovable {
 public:
  explicit NoSafepoint(Thread& thread) : thread_{thread} {
    if (kAssertions) ++thread_.no_safepoint_depth;
  }
  ~NoSafepoint() {
    if (kAssertions) --thread_.no_safepoint_depth;
  }

  Thread& thread() const { return thread_; }

 private:
  Thread& thread_;
};

// Frees the local handles made while it lasts.
class HandleScope : Immovable {
 public:
  explicit HandleScope(Thread& thread) : thread_{thread}, mark_{thread.handle_top} {}
  ~HandleScope() { thread_.handle_top = mark_; }

  // Frees them now, all but `result`, which moves to the enclosing scope.
  Handle escape(Handle result) {
    const Ref object = result.peek();
    thread_.handle_top = mark_;
    const Handle escaped = thread_.handle(object);
    mark_ = thread_.handle_top;
    return escaped;
  }

 private:
  Thread& thread_;
  Ref* mark_;
};

// The running thread waits for something, or runs C code that leaves the heap alone.
class BlockedScope : Immovable {
 public:
  explicit BlockedScope(Thread& thread, ThreadState state = ThreadState::kBlocked)
      : thread_{thread} {
    thread_.stop_running(state);
  }
  ~BlockedScope() { thread_.start_running(); }

 private:
  Thread& thread_;
};

// A thread in native code enters the VM.
class RunningScope : Immovable {
 public:
  explicit RunningScope(Thread& thread) : thread_{thread} {
    thread_.start_running();
    thread_.heed_tools();
  }
  ~RunningScope() { thread_.stop_running(ThreadState::kNative); }

 private:
  Thread& thread_;
};

}  // namespace bromo
