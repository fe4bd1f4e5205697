// Keeping the process small: giving back memory that is not being used, collecting once the program
// has gone idle, and staying under the limit of a container.
#pragma once

#include <array>

#include "base/os/os.h"
#include "threads/thread.h"

namespace bromo::heap {

class Footprint {
 public:
  // Returns when the next check is due. May reach a safepoint.
  int64_t check_if_due(Thread& thread);

 private:
  static constexpr int64_t kPeriodNanos = 250 * os::kNanosPerMilli;
  static constexpr size_t kHistory = 8;

  struct Sample {
    size_t peak_regions;
    uint64_t allocated_bytes;
  };

  const Sample& sample(size_t age) const { return samples_[(count_ - 1 - age) % kHistory]; }
  bool is_idle() const;
  void collect_while_idle(Thread& thread, int64_t now);
  void return_memory();

  std::array<Sample, kHistory> samples_{};
  size_t count_ = 0;
  int64_t next_check_ = os::deadline_after(kPeriodNanos);

  uint64_t allocated_at_trim_ = 0;
  uint64_t allocated_at_idle_cycle_ = 0;
  int64_t idle_cycle_nanos_ = 0;  // When the last idle cycle was requested.
};

}  // namespace bromo::heap
