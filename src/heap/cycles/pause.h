// A stop of the world for the collector.
#pragma once

#include <optional>

#include "heap/work/time_slice.h"
#include "threads/safepoint.h"

namespace bromo::heap {

// When it ends, every thread has the barriers that the collector's phases call for.
class Pause : Immovable {
 public:
  static constexpr int64_t kBudgetNanos = 500'000;

  Pause(Thread& thread, const char* purpose);
  ~Pause();

  // It ends when the pause has lasted for its budget, the time that stopping took included.
  TimeSlice slice() const;
  static TimeSlice endless_slice();
  // It does nothing to a pause that has to go on to the end.
  void give_up_budget();

  // Under VerifyHeap, and while no collection is half done. It is not charged to the budget.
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

// For the rest of a pause in which a phase has changed.
void update_barriers();
void give_barriers_to(Thread& thread);

}  // namespace bromo::heap
