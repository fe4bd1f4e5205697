// The process's memory by its use, as `VM.native_memory` reports it.
#pragma once

#include <vector>

#include "threads/thread.h"

namespace bromo::diagnostics {

struct Category {
  const char* name;
  size_t reserved = 0;
  size_t committed = 0;
  bool is_from_malloc = false;
  const char* counted = nullptr;  // What `count` counts, if anything.
  size_t count = 0;
};

// The same categories each time.
using Measurement = std::vector<Category>;

Measurement measure_native_memory(Thread& thread);

}  // namespace bromo::diagnostics
