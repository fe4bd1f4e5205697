// When the application cache is asked for code, and when it is written while the program runs.
#pragma once

#include "cache/application/compiled_code.h"

namespace bromo::vm {

// For a thread that runs the method. It never waits.
cache::CachedCode try_cached_code(Thread& thread, Method& method, int32_t osr_bci);

// A server may never exit in good order. Only a run that needs the optimizer can be long enough.
void start_cache_writer();

}  // namespace bromo::vm
