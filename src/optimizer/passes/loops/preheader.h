// The place just before a loop, where code that is hoisted out of it goes.
#pragma once

#include "optimizer/passes/loops/counted_loop.h"

namespace bromo::optimizer {

// A guard in the preheader is a speculation: it may fail although the loop would never have reached
// the check that it replaces. The failure is recorded at the loop's header, and the next
// compilation does not speculate for that reason again.
class Preheader {
 public:
  // Moves the emitter to the preheader.
  Preheader(Emitter& emitter, const Loop& loop);

  // Whether it pays to run in the preheader what `block` would run.
  bool is_colder_than(const Block* block) const;
  // The reason that a guard of `block` would deoptimize for in the preheader. Nothing unless moving
  // the guard is allowed and pays.
  std::optional<DeoptReason> speculation_for(const Block* block) const;
  bool may_speculate(DeoptReason reason) const;

  bool is_false(Test test) { return emitter.decide(emitter.canonical(test)) == false; }
  // Adds a guard, unless `test` is known to hold. The caller has asked `may_speculate(reason)`.
  void guard(Test test, DeoptReason reason);

  Emitter& emitter;
  const Loop& loop;

 private:
  Node* entry_;
};

// Two parts of hoist_from_loops, each in a file of its own.
void make_counted(Preheader& preheader);
void predicate_checks(Preheader& preheader, const CountedLoop& counted);

}  // namespace bromo::optimizer
