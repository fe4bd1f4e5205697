#include "heap/work/work_log.h"

#include <unistd.h>

#include "base/log/log.h"
#include "base/mutex.h"
#include "base/os/os.h"

namespace bromo::heap {
namespace {

using Part = WorkTimer::Part;

constinit Collector current = Collector::kYoung;
constinit int64_t nanos[kCollectorCount][raw(Part::kShare) + 1]{};

constinit Mutex threads_mutex;
[[clang::no_destroy]] constinit std::vector<int> thread_ids[2];  // By CollectorThreads. None ends.

const char* name_of(Collector collector) {
  constexpr const char* kNames[] = {"Young", "Full", "Old"};
  return kNames[raw(collector)];
}

const char* name_of(Cause cause) {
  switch (cause) {
    case Cause::kAllocation: return "Allocation Failure";
    case Cause::kOldGrowth: return "Old Growth";
    case Cause::kExternalResources: return "External Resources";
    case Cause::kIdle: return "Idle";
    case Cause::kExplicit: return "System.gc()";
    case Cause::kMetadataGrowth: return "Metadata Growth";
    case Cause::kMetadataFull: return "Metadata Full";
    case Cause::kLastResort: return "Last Resort";
    case Cause::kFragmentation: return "Fragmentation";
    case Cause::kStress: return "Stress";
  }
  BROMO_UNREACHABLE();
}

}  // namespace

WorkTimer::WorkTimer(Part part)
    : part_{part}, start_nanos_{log_enabled(LogTag::kGcWork) ? os::monotonic_nanos() : 0} {}

WorkTimer::WorkTimer(Collector collector) : WorkTimer{Part::kStep} {
  if (start_nanos_ != 0) store_relaxed(current, collector);
}

WorkTimer::~WorkTimer() {
  if (start_nanos_ == 0) return;
  fetch_add(nanos[raw(load_relaxed(current))][raw(part_)], os::monotonic_nanos() - start_nanos_);
}

void log_work(Collector collector, Cause cause, int64_t start_nanos) {
  if (!log_enabled(LogTag::kGcWork)) return;
  const auto take = [&](Part part) {
    return os::to_millis(atomic_exchange(nanos[raw(collector)][raw(part)], 0));
  };
  const double serial = take(Part::kStep) - take(Part::kShared);
  log(LogTag::kGcWork, "{} ({}) lasted {:.3f}ms; its work was {:.3f}ms serial, {:.3f}ms parallel",
      name_of(collector), name_of(cause), os::to_millis(os::monotonic_nanos() - start_nanos),
      serial, take(Part::kShare));
}

void enlist_collector_thread(CollectorThreads group) {
  const MutexLock lock{threads_mutex};
  thread_ids[raw(group)].push_back(gettid());
}

int64_t cpu_nanos_of(CollectorThreads threads) {
  const MutexLock lock{threads_mutex};
  int64_t sum = 0;
  for (const int id : thread_ids[raw(threads)])
    sum += os::thread_cpu_nanos(id, os::CpuTime::kUserAndSystem);
  return sum;
}

}  // namespace bromo::heap
