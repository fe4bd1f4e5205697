#include "vm/tiering/forerunner.h"

#include <algorithm>
#include <deque>

#include "base/options/options.h"
#include "base/os/os.h"
#include "cache/application/application_cache.h"
#include "cache/loading/page_record.h"
#include "cache/loading/read_ahead.h"
#include "cache/snapshot/written_pages.h"
#include "heap/roots/root_table.h"
#include "heap/space/regions.h"
#include "vm/tiering/compile_queue.h"

namespace bromo::vm {
namespace {

// The thread polls, because waking it would cost the program as much as many a job saves. The naps
// grow with the time since the program last loaded a recorded class.
constexpr int64_t kShortestNapNanos = 50'000;
constexpr int64_t kQuietNanosPerNap = 16;
constexpr int64_t kQuietNanosWithMethods = 10 * os::kNanosPerMilli;
constexpr int64_t kQuietNanosUntilEnd = 2 * os::kNanosPerSecond;

constexpr size_t kMostWaitingMethods = 64;
constexpr size_t kTouchedHeapBytes = kMiB;
constexpr size_t kTouchedMetadataBytes = 128 * kKiB;

class MethodQueue {
 public:
  bool is_open() const { return load_relaxed(is_open_); }

  void set_open(bool is_open) {
    if (is_open == is_open_) return;
    const MutexLock lock{mutex_};
    store_relaxed(is_open_, is_open);
  }

  bool add(Method& method, void (*job)(Thread&, Method&)) {
    const MutexLock lock{mutex_};
    if (!is_open_ || tasks_.size() == kMostWaitingMethods) return false;
    tasks_.push_back({&method, job, heap::vm_roots.add(method.keeper().mirror)});
    return true;
  }

  // Returns false if no method was waiting.
  bool serve_one(Thread& thread) {
    Task task;
    {
      const MutexLock lock{mutex_};
      if (tasks_.empty()) return false;
      task = tasks_.front();
      tasks_.pop_front();
    }
    const HandleScope scope{thread};
    task.job(thread, *task.method);
    heap::vm_roots.remove(task.mirror);
    return true;
  }

 private:
  struct Task {
    Method* method;
    void (*job)(Thread&, Method&);
    Ref* mirror;  // Keeps the method's class loaded.
  };

  Mutex mutex_;
  bool is_open_ = false;
  std::deque<Task> tasks_;
};

MethodQueue* methods = nullptr;  // Set before any Java code runs.

// Takes the page faults of the memory that the program will use next.
class PageToucher {
 public:
  void touch_metadata() {
    const Address top = align_down(address_space.metadata_space + committed_bytes(Space::kMetadata),
                                   os::page_bytes());
    if (top + kTouchedMetadataBytes / 2 < touched_end_) return;
    const Address start = std::max(top, touched_end_);
    touched_end_ = top + kTouchedMetadataBytes;
    os::populate_memory(start, touched_end_ - start);
  }

 private:
  Address touched_end_ = 0;
};

void run_ahead(Thread& thread) {
  cache::copy_old_written_pages(thread);
  cache::begin_read_ahead(thread);
  PageToucher toucher;
  size_t taken_count = 0;
  int64_t last_taken_nanos = os::monotonic_nanos();
  for (int64_t quiet_nanos = 0; quiet_nanos < kQuietNanosUntilEnd;) {
    methods->set_open(quiet_nanos < kQuietNanosWithMethods && options().background_compilation);
    const bool has_served = methods->serve_one(thread);
    const cache::ReadAheadStep step = cache::read_ahead(thread);
    const int64_t now = os::monotonic_nanos();
    if (std::exchange(taken_count, step.reached_count) != step.reached_count)
      last_taken_nanos = now;
    quiet_nanos = now - last_taken_nanos;

    const BlockedScope blocked{thread};
    if (quiet_nanos < kQuietNanosWithMethods) toucher.touch_metadata();
    if (has_served || step.has_worked) continue;
    if (quiet_nanos < kQuietNanosWithMethods)
      heap::regions.pretouch_next(regions_for(kTouchedHeapBytes));
    thread.wakeup.park(now + std::max(kShortestNapNanos, quiet_nanos / kQuietNanosPerNap));
  }
  methods->set_open(false);
  while (methods->serve_one(thread)) continue;
  cache::end_read_ahead();
}

}  // namespace

void start_forerunner() {
  if (!cache::can_work_ahead() || !cache::has_old_records()) return;
  methods = new MethodQueue;
  start_vm_thread("Forerunner", run_ahead);
}

bool forerunner_takes_methods() { return methods != nullptr && methods->is_open(); }

bool hand_to_forerunner(Method& method, void (*job)(Thread&, Method&)) {
  return methods->add(method, job);
}

}  // namespace bromo::vm
