// The thread that collects while the program runs, and looks after the process's size when there is
// nothing to collect. Without it, the threads that allocate do all the collecting.
#pragma once

namespace bromo::heap {

// Says that there is work.
void wake_background();

}  // namespace bromo::heap
