// When the application cache is asked for code, and when it is written while the program runs.
#pragma once

#include "cache/application/compiled_code.h"

namespace bromo::vm {

// For linker/tables/hooks.h: applies what the cache knows of a class that is about to be
// initialised.
Throws<void> prepare_for_first_use(Thread& thread, const Class& type);

// Tries to install cached code, for a thread that runs the method. Never waits.
cache::CachedCode try_cached_code(Thread& thread, Method& method, int32_t osr_bci);

// Starts the thread that writes the cache now and then, since a server may never exit in good
// order. Only a run that needs the optimizer can be long enough to need it.
void start_cache_writer();
// Writes the cache now, if enough has been learnt.
void save_cache(Thread& thread);

}  // namespace bromo::vm
