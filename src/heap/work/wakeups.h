// Waking the collector's background thread when there is work for it.
#pragma once

#include "threads/thread.h"

namespace bromo::heap {

void wake_background();

// The background thread reads this count before it looks for work, so that it loses no wake-up.
uint32_t wakeup_count();
void sleep_until_woken(Thread& thread, uint32_t seen_wakeups, int64_t deadline);

}  // namespace bromo::heap
