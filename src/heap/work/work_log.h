// Times how much of each collection only one thread can do, for -Xlog:gc+work. That share is what
// bounds the collector on many processors.
#pragma once

#include "heap/heap.h"

namespace bromo::heap {

class WorkTimer : Immovable {
 public:
  enum class Part : uint8_t {
    kStep,    // A step of a collection. Its time is serial, but for any shared section in it.
    kShared,  // A section in which other threads may help, including the wait for them.
    kShare,   // One thread's work in a shared section.
  };

  explicit WorkTimer(Part part);
  // Times a step. All steps that run at one time belong to the same collection.
  explicit WorkTimer(Collector collector);
  ~WorkTimer();

 private:
  Part part_;
  int64_t start_nanos_;  // 0 unless the log is on.
};

// Logs the times of the collection's steps, once they are all over.
void log_work(Collector collector, Cause cause, int64_t start_nanos);

// The calling thread's processor time counts as the collector's from now on.
void enlist_collector_thread(CollectorThreads group);

}  // namespace bromo::heap
