#include "vm/tiering/forerunner.h"

#include <algorithm>
#include <deque>

#include "base/options/options.h"
#include "base/os/os.h"
#include "cache/application/application_cache.h"
#include "cache/application/compiled_code.h"
#include "cache/loading/page_record.h"
#include "cache/loading/read_ahead.h"
#include "cache/snapshot/written_pages.h"
#include "heap/roots/root_table.h"
#include "heap/space/regions.h"
#include "linker/loaders/digest_index.h"
#include "vm/tiering/compile_queue.h"

namespace bromo::vm {
namespace {

// The thread polls, because waking it would cost the program as much as many a job saves. The naps
// grow with the time since the program last defined a class or handed over a method.
constexpr int64_t kShortestNapNanos = 50'000;
constexpr int64_t kQuietNanosPerNap = 16;
constexpr int64_t kQuietNanosWithMethods = 10 * os::kNanosPerMilli;
constexpr int64_t kQuietNanosUntilEnd = 2 * os::kNanosPerSecond;

constexpr size_t kMostWaitingMethods = 64;
constexpr size_t kTouchedHeapBytes = kMiB;
constexpr size_t kTouchedMetadataBytes = 256 * kKiB;
constexpr size_t kTouchedClassBytes = 64 * kKiB;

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

// Takes the page faults of the part of a space that the program will use next.
class PageToucher {
 public:
  PageToucher(Space space, Address start, size_t lead_bytes)
      : space_{space}, start_{start}, lead_bytes_{lead_bytes}, touched_end_{top()} {}

  void touch_ahead() {
    const Address end = top() + lead_bytes_;
    if (end < touched_end_ + lead_bytes_ / 2) return;
    const Address from = std::max(touched_end_, end - 2 * lead_bytes_);
    os::populate_memory(from, end - from);
    touched_end_ = end;
  }

 private:
  Address top() const { return align_down(start_ + committed_bytes(space_), os::page_bytes()); }

  Space space_;
  Address start_;
  size_t lead_bytes_;
  Address touched_end_;
};

void run_ahead(Thread& thread) {
  cache::copy_old_written_pages(thread);
  cache::begin_read_ahead(thread);
  if (cache::has_any_cached_code()) linker::index_classes_by_digest();
  PageToucher touchers[] = {{Space::kMetadata, address_space.metadata_space, kTouchedMetadataBytes},
                            {Space::kClasses, address_space.class_space, kTouchedClassBytes}};
  cache::ReadAheadStep last{};
  int64_t now = os::monotonic_nanos();
  int64_t busy_nanos = now;
  for (int64_t reached_nanos = now; now - reached_nanos < kQuietNanosUntilEnd;) {
    const bool is_busy = now - busy_nanos < kQuietNanosWithMethods;
    methods->set_open(is_busy && options().background_compilation);
    const bool has_served = methods->serve_one(thread);
    const cache::ReadAheadStep step = cache::read_ahead(thread);
    now = os::monotonic_nanos();
    if (step.reached_count != last.reached_count) reached_nanos = now;
    if (step.asked_count != last.asked_count || has_served) busy_nanos = now;
    last = step;

    const BlockedScope blocked{thread};
    if (is_busy) std::ranges::for_each(touchers, &PageToucher::touch_ahead);
    if (has_served || step.has_worked) continue;
    if (is_busy) heap::regions.pretouch_next(regions_for(kTouchedHeapBytes));
    thread.wakeup.park(now + std::max(kShortestNapNanos, (now - busy_nanos) / kQuietNanosPerNap));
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
