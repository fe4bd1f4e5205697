// While a large heap grows, the background thread pre-touches the memory that eden will take next.
// The first touch of a huge page takes up to milliseconds, which the program should not wait for.
#pragma once

#include "threads/thread.h"

namespace bromo::heap {

// Tells the background thread that eden is about to take a region, and has a budget for `count`
// regions in all.
void request_eden_pretouch(size_t count);
// Pre-touches regions on the background thread, if eden has asked for that. Returns the time by
// which to call again while that thread is collecting.
int64_t pretouch_regions_if_wanted(Thread& thread);

}  // namespace bromo::heap
