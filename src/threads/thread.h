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
  // Takes the permit, waiting for it until the monotonic deadline. Returns whether it got the
  // permit. The caller is not in the running state.
  bool park(int64_t deadline);
  // Like `park`, with a wall-clock deadline, which holds even if the clock is set meanwhile.
  bool park_until_wall_time(int64_t nanos_since_epoch);
  // Takes the permit only if it is there.
  bool try_take();
  void unpark();

 private:
  uint32_t state_ = 0;
};

// How often and how long a thread has waited, for ThreadMXBean.
struct WaitRecord {
  int64_t count = 0;
  int64_t total_nanos = 0;  // Excludes the current wait.
  int64_t since = 0;        // When the present wait began, or 0.
};

// The state of a thread's concurrent stack processing. The collector updates frames after its
// pause, and skips threads that stay idle. A thread that another has stopped is always kInUse. A
// running thread may be kStale, with only its newest frames up to date.
enum class RootStatus : uint32_t { kInUse, kStale, kBeingVisited, kAllOld };

class Thread : public ThreadRecord, Immovable {
 public:
  // Registers the calling OS thread, and leaves it running.
  static Thread& attach();
  // Registers a new OS thread on its behalf, as blocked, so that its parent need not wait until it
  // is scheduled. The caller holds the thread list. The new thread then calls `become_current`.
  static Thread& attach_child(pthread_t child);
  void become_current();
  // Detaches the current thread, which is running. The Thread's memory is reused but never freed,
  // so a racing `unpark` is harmless.
  void detach();

  // Returns null on a thread that is not attached.
  static Thread* current() { return current_; }

  // --- Handles

  Handle handle(Ref object) {
    if (object.is_null()) return {};
    BROMO_ASSERT(state == ThreadState::kRunning);
    make_room_for_handles();
    *handle_top = object;
    return Handle{handle_top++};
  }

  // Ensures room for one handle, or for all the handles that a native method's wrapper pushes. So
  // each call into Java calls this first.
  void make_room_for_handles() {
    if (address_of(handle_top) - handle_room_start_ >= handle_room_bytes_) [[unlikely]]
      find_room_for_handles();
  }
  // The depth grows with each handle, though not always by one.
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
  // Each `raise` that takes an Error runs the exception's constructor. Messages are in modified
  // UTF-8.
  Thrown raise(Error error);
  template <typename... Args>
  Thrown raise(Error error, FormatString<Args...> pattern, const Args&... args) {
    return raise_with_message(error, format_text(pattern, fmt::make_format_args(args...)));
  }
  Thrown raise_with_message(Error error, const std::string& message, Handle cause = {});
  Handle take_exception() { return handle(std::exchange(pending_exception, Ref{})); }

  // --- Safepoints

  // A safepoint poll, for long loops in the VM. Objects may move.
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

  // Serves a debugger's requests, such as to suspend the thread. The caller holds no VM lock and no
  // bare reference.
  void handle_tool_requests() {
    if (load_acquire(has_tool_request)) [[unlikely]]
      serve_tools(false);
  }
  // Like `handle_tool_requests`, on the way back to Java code: an asynchronous exception may then
  // be pending.
  void handle_tool_requests_or_throw() {
    if (load_acquire(has_tool_request)) [[unlikely]]
      serve_tools(true);
  }
  // The slow path of every poll.
  void wait_while_stopped();

  // Makes the return from the frame at `fp` take the poll's slow path. 0 removes the watermark.
  void set_watermark(Address fp);

  // Updates the references in the running thread's own frames, as far as the frame at `fp`. The
  // thread must do this before it reads or resumes any frame but the newest, with no safepoint in
  // between.
  void process_frames_through(Address fp) {
    if (fp > visited_watermark) [[unlikely]]
      process_own_stack(fp);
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

  // Less on a small stack that the VM did not create.
  size_t stack_margin_bytes = kStackMarginBytes;

  Address watermark = 0;
  // The stack watermark: the thread's own copy of `last_visited_fp`. The return from that frame
  // takes the poll's slow path.
  Address visited_watermark = kAllFrames;

  Parker permit;  // For LockSupport.park.
  Parker wakeup;  // For monitors and sleep, which recheck their own conditions.

  Resumption resumption{};
  void* deoptimization_buffer = nullptr;

  uint64_t allocated_bytes = 0;   // In retired TLABs, and outside TLABs.
  int64_t pacing_debt_nanos = 0;  // Collector work that the thread owes for its allocations.
  std::vector<Ref> overwritten;   // The SATB queue: shaded objects not yet handed to the marker.
  RootStatus root_status = RootStatus::kInUse;
  bool holds_movable_roots = false;      // Also set once the thread has run since the pause.
  Address last_visited_fp = 0;           // Valid while kStale. 0 if no frame is up to date.
  FrameLink first_stale_frame{};         // The caller of the frame at `last_visited_fp`.
  int64_t revocations_repaid_nanos = 0;  // See lock_reservations.cpp.
  uint32_t no_safepoint_depth = 0;
  uint32_t stop_requested = 0;  // See safepoint.cpp.
  bool is_daemon = false;
  bool is_raising_out_of_memory = false;

  WaitRecord blocked_on_monitors;
  WaitRecord waited;  // Includes sleeping and parking.

  struct JniState* jni_state = nullptr;    // The JNI layer allocates and frees it.
  struct ToolState* tool_state = nullptr;  // JVMTI's state for `current_thread`.
  bool has_tool_request = false;           // Keeps the poll armed while set.
  bool is_suspended = false;               // A suspended thread must not acquire a monitor.
  size_t max_tlab_bytes = SIZE_MAX;  // Caps the next TLAB, so that no allocation sample is missed.
  uint32_t unrecorded_tlabs = 0;     // The recorder does not want to hear of this many more TLABs.

 private:
  static Thread& enlist(pthread_t owner, int os_id, ThreadState state);
  void create_handle_stack();
  void destroy_handle_stack();
  void find_room_for_handles();
  void enlarge_lock_stack(size_t added);

  // The range in which `handle_top` has room, in the segment that last held it.
  Address handle_room_start_ = 0;
  size_t handle_room_bytes_ = 0;

  // The thread's places in the list of all threads and in their array, so that it leaves without a
  // search.
  Thread** link_in_list_ = nullptr;
  size_t index_in_array_ = 0;

  Thread() : ThreadRecord{} {}
  void serve_tools(bool may_throw);
  void process_own_stack(Address fp);

  static constinit thread_local Thread* current_;
};

// While this scope lasts, the thread reaches no safepoint, so bare references stay valid.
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

// Frees the local handles made while this scope lasts.
class HandleScope : Immovable {
 public:
  explicit HandleScope(Thread& thread) : thread_{thread}, mark_{thread.handle_top} {}
  ~HandleScope() { thread_.handle_top = mark_; }

  // Frees the scope's handles now, except `result`, which moves to the enclosing scope.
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

// Leaves the running state while the thread waits, or runs C code that does not touch the heap.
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

// Puts a thread that comes from native code into the running state.
class RunningScope : Immovable {
 public:
  explicit RunningScope(Thread& thread) : thread_{thread} {
    thread_.start_running();
    thread_.handle_tool_requests();
  }
  ~RunningScope() { thread_.stop_running(ThreadState::kNative); }

 private:
  Thread& thread_;
};

}  // namespace bromo
