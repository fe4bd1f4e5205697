// Copies that are so long that the thread has to poll for safepoints on the way.
#pragma once

#include "threads/poll_interval.h"
#include "threads/thread.h"

namespace bromo::heap {

// Calls `work(first, count)` for each piece of `total`, with a poll in between, while `work`
// returns true. A copy to a higher place in the same memory must go backwards.
void for_each_piece(Thread& thread, size_t total, size_t piece, bool backwards,
                    FunctionRef<bool(size_t, size_t)> work);

// Like `copy_elements`, but polls, so `count` may be of any size. Returns false if an element may
// not be stored.
bool copy_elements_polling(Thread& thread, Handle from, size_t from_index, Handle to,
                           size_t to_index, size_t count);

}  // namespace bromo::heap
