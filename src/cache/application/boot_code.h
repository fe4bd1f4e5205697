// Optimized code for the library's start-up paths, which the build leaves beside the snapshot. It
// is a cache file that is never written again, and whose code runs on any supported processor.
#pragma once

#include "cache/application/old_records.h"
#include "threads/thread.h"

namespace bromo::cache {

// Set before any Java code runs; null if this run cannot use it.
inline OldRecords* boot_code = nullptr;

// Once the stubs exist, and before any other code does. Under -XX:WriteBootCode it starts to
// collect the code instead, which `write_boot_code` then writes.
void open_boot_code();
void write_boot_code(Thread& thread);

}  // namespace bromo::cache
