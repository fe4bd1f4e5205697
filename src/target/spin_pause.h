#pragma once

namespace bromo {

// Tells the processor that the thread is waiting in a loop.
void spin_pause();

}  // namespace bromo
