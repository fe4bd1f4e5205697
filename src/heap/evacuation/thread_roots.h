// The threads' part of an evacuation's roots.
//
// The pause visits only what other threads may read unasked: a thread's fields, handles and locks.
// A thread's frames are visited concurrently afterwards, a few at a time and newest first, by
// whoever needs them first: the thread itself as it returns to them, a thread that stops it, or a
// worker. A thread that held only old objects and has not run since is skipped.
#pragma once

#include "base/mutex.h"
#include "heap/evacuation/copier.h"

namespace bromo::heap {

class Marking;

class ThreadRoots : Immovable {
 public:
  constexpr explicit ThreadRoots(Marking& marking) : marking_{marking} {}

  // The world is stopped.
  void begin(const EvacuationPlan& plan, Copier& copier);

  // Visits some more frames of some thread. Returns false if none were left.
  bool visit_next(Copier& copier);
  // Visits the owner's next few stale frames, unless another thread is visiting them. Returns false
  // once none of its frames is stale.
  bool visit_some_frames(Thread& owner, Copier& copier) const;

 private:
  Thread* take_thread();

  Marking& marking_;
  std::vector<Thread*> stale_;
  size_t next_ = 0;
  Mutex mutex_;
  std::vector<Thread*> unfinished_;
  size_t unfinished_count_ = 0;  // For reading without the lock.
  bool takes_snapshot_ = false;
};

}  // namespace bromo::heap
