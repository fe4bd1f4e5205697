// The time that threads have spent defining and linking classes, for `jstat`.
#pragma once

#include "base/atomic.h"
#include "base/os/os.h"

namespace bromo::linker {

// Counts the time for which it lasts, unless it lies inside another.
class LoadTimer : Immovable {
 public:
  LoadTimer() : start_{depth_++ == 0 ? os::monotonic_nanos() : 0} {}
  ~LoadTimer() {
    if (--depth_ == 0) fetch_add(total_nanos_, os::monotonic_nanos() - start_);
  }

  static int64_t total_nanos() { return load_relaxed(total_nanos_); }

 private:
  static inline constinit thread_local uint32_t depth_ = 0;
  static inline constinit int64_t total_nanos_ = 0;

  int64_t start_;
};

}  // namespace bromo::linker
