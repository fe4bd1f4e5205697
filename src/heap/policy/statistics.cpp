// One clock runs while a pause or any stall lasts. Its time goes to the young or full collection in
// progress, or else to an old cycle that is marking or reclaiming, or else waits for the next of
// these.
#include "heap/policy/statistics.h"

#include <sys/resource.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "base/log/log.h"
#include "base/mutex.h"
#include "heap/policy/pool_usage.h"
#include "heap/work/work_log.h"
#include "heap/work/workers.h"
#include "threads/recorder_hooks.h"

namespace bromo::heap {
namespace {

using Kind = Collection::Kind;

void add(Delay& sum, const Delay& part) {
  sum = {sum.nanos + part.nanos, sum.user_nanos + part.user_nanos,
         sum.system_nanos + part.system_nanos, sum.has_stall || part.has_stall};
}

Delay read_clocks() {
  const auto nanos = [](timeval time) {
    return time.tv_sec * os::kNanosPerSecond + time.tv_usec * 1000;
  };
  rusage usage{};
  if (log_enabled(LogTag::kGcCpu) || recorder_is_awake()) getrusage(RUSAGE_SELF, &usage);
  return {os::monotonic_nanos(), nanos(usage.ru_utime), nanos(usage.ru_stime)};
}

// Each event first advances it.
class DelayClock {
 public:
  void advance() {
    const Delay before = std::exchange(reading_, read_clocks());
    const bool is_stalled = holdups_[raw(Holdup::kStall)] != 0;
    if (!is_stalled && !is_in_pause()) return;
    Delay part{.nanos = reading_.nanos - before.nanos, .has_stall = is_stalled};
    // The log may have been turned on or off between the readings.
    if (before.user_nanos != 0 && reading_.user_nanos != 0) {
      part.user_nanos = reading_.user_nanos - before.user_nanos;
      part.system_nanos = reading_.system_nanos - before.system_nanos;
    }
    add(uncharged_, part);
    total_nanos_ += part.nanos;
  }

  void start(Holdup holdup) { ++holdups_[raw(holdup)]; }
  void stop(Holdup holdup) { --holdups_[raw(holdup)]; }
  // Moves the time that no collection has yet to that one.
  void charge(Collection& collection) { add(collection.delay, std::exchange(uncharged_, {})); }

  bool is_in_pause() const { return holdups_[raw(Holdup::kPause)] != 0; }
  int64_t now() const { return reading_.nanos; }
  int64_t total_nanos() const { return total_nanos_; }

 private:
  uint32_t holdups_[2]{};
  Delay reading_{};
  Delay uncharged_{};
  int64_t total_nanos_ = 0;
};

struct Statistics {
  DelayClock clock;
  int64_t pause_start_nanos = 0;
  uint64_t next_id = 0;

  // The young or full collection. One that ends in a pause stays open for the rest of the pause.
  std::optional<Collection> open;
  bool has_ended = false;
  // What the old cycle will report next, from its snapshot's end to its cleanup.
  std::optional<Collection> old_part;
  Cause old_cause{};
  int64_t old_start_nanos = 0;

  Collection last[kCollectorCount]{};
  std::vector<Collection> unpublished;
};

constinit Mutex mutex;
constinit Mutex publishing_mutex;  // Taken before the other.
[[clang::no_destroy]] constinit Statistics statistics;

void charge_delay() {
  statistics.clock.advance();
  if (statistics.open) {
    statistics.clock.charge(*statistics.open);
  } else if (statistics.old_part) {
    statistics.clock.charge(*statistics.old_part);
  }
}

void finish(Collection collection) {
  Collection& last = statistics.last[raw(collection.collector())];
  collection.end_nanos = statistics.clock.now();
  collection.count = last.count + 1;
  collection.total_delay_nanos = last.total_delay_nanos + collection.delay.nanos;
  for (const Pool pool : {Pool::kEden, Pool::kSurvivor, Pool::kOld}) {
    if (collection.has_collected(pool))
      set_usage_after_collection(pool, collection.after[raw(pool)]);
  }
  statistics.unpublished.push_back(last = collection);
}

void close_if_ended() {
  if (std::exchange(statistics.has_ended, false))
    finish(*std::exchange(statistics.open, std::nullopt));
}

// The pools are read once, so that what is allocated meanwhile does not look like a change.
void finish_old_part(Collection part, size_t reclaimed_bytes) {
  observe_pools(part.after);
  std::ranges::copy(part.after, part.before);
  part.before[raw(Pool::kOld)].used += reclaimed_bytes;
  finish(part);
}

}  // namespace

void reset_statistics() {
  const MutexLock lock{mutex};
  statistics = {};
  reset_pools();
}

void record_start(Kind kind, Cause cause) {
  const MutexLock lock{mutex};
  if (statistics.has_ended) charge_delay();
  close_if_ended();
  statistics.open = {.kind = kind,
                     .cause = cause,
                     .thread_count = worker_count(),
                     .id = statistics.next_id++,
                     .start_nanos = statistics.pause_start_nanos};
  observe_pools(statistics.open->before);
  close_eden();
}

void record_end() {
  {
    const MutexLock lock{mutex};
    Collection& collection = *statistics.open;
    measure_pools(collection.after);
    log_work(collection.collector(), collection.cause, collection.start_nanos);
    if (collection.kind == Kind::kSnapshot) {
      statistics.old_cause = collection.cause;
      statistics.old_start_nanos = os::monotonic_nanos();
      statistics.old_part = {.kind = Kind::kRemark,
                             .cause = collection.cause,
                             .thread_count = collection.thread_count,
                             .id = statistics.next_id++,
                             .start_nanos = statistics.old_start_nanos};
    }
    statistics.has_ended = true;
    if (statistics.clock.is_in_pause()) return;
    charge_delay();
    close_if_ended();
  }
  publish_collections();
}

void record_cleanup() {
  {
    const MutexLock lock{mutex};
    charge_delay();
    close_if_ended();
    statistics.old_part->kind = Kind::kCleanup;
    finish_old_part(*std::exchange(statistics.old_part, std::nullopt), take_reclaimed_bytes());
    if (statistics.clock.is_in_pause()) return;
  }
  publish_collections();
}

void record_old_cycle_end() {
  const MutexLock lock{mutex};
  log_work(Collector::kOld, statistics.old_cause, statistics.old_start_nanos);
}

int64_t record_holdup_start(Holdup holdup) {
  const MutexLock lock{mutex};
  charge_delay();
  statistics.clock.start(holdup);
  if (holdup == Holdup::kPause) statistics.pause_start_nanos = statistics.clock.now();
  return statistics.clock.now();
}

int64_t record_holdup_end(Holdup holdup) {
  const MutexLock lock{mutex};
  charge_delay();
  statistics.clock.stop(holdup);
  if (holdup == Holdup::kStall) return statistics.clock.now();
  if (std::optional<Collection>& part = statistics.old_part;
      !statistics.open && part && part->kind == Kind::kRemark) {
    finish_old_part(*part, 0);
    part->kind = Kind::kCleanup;
    part->delay = {};
  }
  close_if_ended();
  return statistics.clock.now();
}

void publish_collections() {
  const MutexLock order{publishing_mutex};
  const auto take = [] {
    const MutexLock lock{mutex};
    return std::exchange(statistics.unpublished, {});
  };
  for (const Collection& collection : take()) {
    if (hooks.collection_ended != nullptr) hooks.collection_ended(collection);
  }
}

int64_t total_delay_nanos() {
  const MutexLock lock{mutex};
  statistics.clock.advance();
  return statistics.clock.total_nanos();
}

Collection last_collection(Collector collector) {
  const MutexLock lock{mutex};
  return statistics.last[raw(collector)];
}

}  // namespace bromo::heap
