#include "threads/safepoint_statistics.h"

#include <utility>

#include "base/log/log.h"
#include "base/mutex.h"
#include "base/os/os.h"

namespace bromo {
namespace {

constinit Mutex mutex;  // Guards the totals.
constinit SafepointStatistics totals{};
constinit int64_t last_end_nanos = 0;

}  // namespace

SafepointStatistics safepoint_statistics() {
  const MutexLock lock{mutex};
  return totals;
}

void record_safepoint(const char* reason, int64_t start_nanos, int64_t stopped_nanos,
                      int64_t end_nanos) {
  {
    const MutexLock lock{mutex};
    ++totals.count;
    totals.nanos += end_nanos - start_nanos;
    totals.stopping_nanos += stopped_nanos - start_nanos;
  }
  const int64_t earlier = std::exchange(last_end_nanos, end_nanos);
  // Analysers of logs parse this line.
  log(LogTag::kSafepoint,
      "Safepoint \"{}\", Time since last: {} ns, Reaching safepoint: {} ns, At safepoint: {} ns, "
      "Total: {} ns",
      reason, start_nanos - (earlier != 0 ? earlier : os::start_nanos()),
      stopped_nanos - start_nanos, end_nanos - stopped_nanos, end_nanos - start_nanos);
}

}  // namespace bromo
