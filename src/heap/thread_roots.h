// The threads' part of an evacuation's roots.
//
// The pause visits only what other threads may read unasked: a thread's fields, handles and locks.
// Its frames are visited afterwards, all at once, by whoever needs them first: the thread itself
// before it runs again, a thread that stops it, or a worker. A thread that held only old objects
// and has not run since is passed over.
#pragma once

#include "heap/copier.h"

namespace bromo::heap {

class ThreadRoots : Immovable {
 public:
  constexpr ThreadRoots() = default;

  // The world is stopped.
  void begin(const EvacuationPlan& plan, Copier& copier);

  // Visits the frames of one more thread. False if none was left.
  bool visit_next(Copier& copier);
  // Does nothing unless the frames are stale, and nobody else has begun.
  void visit_frames(Thread& owner, Copier& copier) const;

 private:
  std::vector<Thread*> stale_;
  size_t next_ = 0;
  bool takes_snapshot_ = false;
};

}  // namespace bromo::heap
