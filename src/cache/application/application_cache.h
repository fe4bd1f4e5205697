// The application cache: what earlier runs of a program verified, generated, profiled and compiled.
// It only saves time, so whatever goes wrong with it is no error. docs/startup.md has the rules.
#pragma once

#include "threads/thread.h"

namespace bromo::cache {

// Call this once the stubs exist, and before any other code is generated.
void open_application_cache();

// Whether an earlier run has left records.
bool has_old_records();
// Whether there is a cache that has room for more records.
bool is_learning();
// Whether enough has been learnt since the program's file was last written.
bool is_worth_saving();
// Writes the program's file, if that is worth it.
void save_application_cache(Thread& thread);
// Discards the program's cache after a crash, which the cached code may have caused and would cause
// again. Safe in a signal handler.
void discard_application_cache();

}  // namespace bromo::cache
