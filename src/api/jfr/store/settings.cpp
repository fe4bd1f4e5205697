#include "api/jfr/store/settings.h"

#include <algorithm>

namespace bromo::jfr {

constinit Settings settings;

void Throttle::set_rate(int64_t count, int64_t period_millis) {
  constexpr int64_t kBurstsPerPeriod = 10;
  const int64_t period = period_millis * os::kNanosPerMilli;
  store_relaxed(gap_ticks_, count < 0 ? 0 : count == 0 ? kClosed : period / count);
  store_relaxed(burst_, std::max<int64_t>(1, count / kBurstsPerPeriod));
}

bool Throttle::admits(int64_t now) {
  const int64_t gap = load_relaxed(gap_ticks_);
  if (gap == 0 || gap == kClosed) return gap == 0;
  const int64_t paid_until = load_relaxed(paid_until_);
  return paid_until <= now &&
         compare_and_set(paid_until_, paid_until,
                         std::max(paid_until, now - (load_relaxed(burst_) - 1) * gap) + gap);
}

}  // namespace bromo::jfr
