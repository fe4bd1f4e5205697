#include "heap/work/wakeups.h"

#include "base/os/os.h"

namespace bromo::heap {
namespace {

constinit uint32_t wakeups = 0;  // A futex.

}  // namespace

void wake_background() {
  fetch_add(wakeups, 1);
  os::futex_wake_all(wakeups);
}

uint32_t wakeup_count() { return load_acquire(wakeups); }

void sleep_until_woken(Thread& thread, uint32_t seen_wakeups, int64_t deadline) {
  const BlockedScope blocked{thread};
  os::futex_wait(wakeups, seen_wakeups, deadline);
}

}  // namespace bromo::heap
