// The thread that collects while the program runs, and looks after the process's size when there is
// nothing to collect. Without it, the threads that allocate do all the collecting.
#pragma once

#include <cstddef>

namespace bromo::heap {

// Says that there is work.
void wake_background();
// Says that eden is about to take a region, and has a budget for `count` in all. If the heap is
// growing, the thread then touches their memory, which takes up to milliseconds for a huge page.
void warm_eden_ahead(size_t count);

}  // namespace bromo::heap
