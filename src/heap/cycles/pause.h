// A stop-the-world pause for the collector.
#pragma once

#include <optional>

#include "heap/work/time_slice.h"
#include "threads/safepoint.h"

namespace bromo::heap {

// When a pause ends, every thread has the barriers that the collector's phases call for.
class Pause : Immovable {
 public:
  static constexpr int64_t kBudgetNanos = 500'000;

  Pause(Thread& thread, const char* purpose);
  ~Pause();

  // Returns a slice that ends when the pause has used its budget, the time to stop the threads
  // included.
  TimeSlice slice() const;
  static TimeSlice endless_slice();
  // Makes the pause end as soon as it can. Does nothing to a pause that has to finish its work.
  void give_up_budget();

  // Verifies the heap under -XX:+VerifyHeap, unless a collection is half done. The time is not
  // charged to the budget.
  void verify(const char* when);

 private:
  ThreadListScope turn_;
  const char* purpose_;
  int64_t start_nanos_;
  int64_t deadline_;
  std::optional<WorldStop> stop_;
  int64_t stopped_nanos_;
};

// Counts the pauses that have begun.
uint64_t pause_count();

// Recomputes the barriers and gives them to every thread, for the rest of a pause in which a phase
// has changed.
void update_barriers();
void give_barriers_to(Thread& thread);

}  // namespace bromo::heap
