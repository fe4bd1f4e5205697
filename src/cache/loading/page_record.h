// The record of which of the snapshot's pages a run of the program writes to.
#pragma once

#include "threads/thread.h"

namespace bromo::cache {

// Records this run's pages, unless the cache has such a record, or the program is too small for a
// file.
void keep_written_pages(Thread& thread);

// Has the system copy the recorded pages.
void copy_old_written_pages(Thread& thread);

}  // namespace bromo::cache
