// While a large heap grows, the background thread touches the memory that eden will take next. The
// first touch of a huge page takes up to milliseconds, which the program should not wait for.
#pragma once

#include "threads/thread.h"

namespace bromo::heap {

// Says that eden is about to take a region, and has a budget for `count` in all.
void warm_eden_ahead(size_t count);
// The background thread's part. Returns when to call again, if that thread is collecting meanwhile.
int64_t warm_regions_if_wanted(Thread& thread);

}  // namespace bromo::heap
