#include "heap/work/work_log.h"

#include "base/log/log.h"
#include "base/os/os.h"

namespace bromo::heap {
namespace {

using Part = WorkTimer::Part;

constinit Collector current = Collector::kYoung;
constinit int64_t nanos[kCollectorCount][raw(Part::kShare) + 1]{};

}  // namespace

WorkTimer::WorkTimer(Part part)
    : part_{part}, start_nanos_{log_enabled(LogTag::kGcPhases) ? os::monotonic_nanos() : 0} {}

WorkTimer::WorkTimer(Collector collector) : WorkTimer{Part::kStep} {
  if (start_nanos_ != 0) store_relaxed(current, collector);
}

WorkTimer::~WorkTimer() {
  if (start_nanos_ == 0) return;
  fetch_add(nanos[raw(load_relaxed(current))][raw(part_)], os::monotonic_nanos() - start_nanos_);
}

void log_work(Collector collector) {
  if (!log_enabled(LogTag::kGcPhases)) return;
  const auto take = [&](Part part) {
    return os::to_millis(atomic_exchange(nanos[raw(collector)][raw(part)], 0));
  };
  const double serial = take(Part::kStep) - take(Part::kShared);
  log(LogTag::kGcPhases, "{} work: {:.3f}ms serial, {:.3f}ms parallel", name_of(collector), serial,
      take(Part::kShare));
}

}  // namespace bromo::heap
