// How often and how long threads have worked on classes, for `jstat` and the internal beans.
#pragma once

#include "base/atomic.h"
#include "base/os/os.h"

namespace bromo::linker {

// Defining and linking both count as loading, and so does the verifying that is part of linking.
enum class ClassWork : uint8_t { kLoading, kVerifying, kInitializing };

// Counts the time for which the timer lasts, unless it lies inside another timer of its kind.
template <ClassWork kWork>
class ClassTimer : Immovable {
 public:
  ClassTimer() : start_{depth_++ == 0 ? os::monotonic_nanos() : 0} {}
  ~ClassTimer() {
    fetch_add(count_, 1);
    if (--depth_ == 0) fetch_add(total_nanos_, os::monotonic_nanos() - start_);
  }

  static int64_t count() { return load_relaxed(count_); }
  static int64_t total_nanos() { return load_relaxed(total_nanos_); }

 private:
  static inline constinit thread_local uint32_t depth_ = 0;
  static inline constinit int64_t count_ = 0;
  static inline constinit int64_t total_nanos_ = 0;

  int64_t start_;
};

using LoadTimer = ClassTimer<ClassWork::kLoading>;
using VerificationTimer = ClassTimer<ClassWork::kVerifying>;
using InitializationTimer = ClassTimer<ClassWork::kInitializing>;

}  // namespace bromo::linker
