// The place just before a loop, where code that is hoisted out of it goes.
#pragma once

#include "optimizer/passes/counted_loop.h"

namespace bromo::optimizer {

// A guard here may fail although the loop would never have reached the check that it replaces. That
// is recorded at the loop's header, and the next compilation does not make that kind of guess
// again.
class Preheader {
 public:
  // Moves the emitter here.
  Preheader(Emitter& emitter, const Loop& loop);

  // Whether it pays to run here what `block` would run.
  bool is_colder_than(const Block* block) const;
  // The kind of guess that moving a guard of `block` here would be, if that is allowed and pays.
  std::optional<DeoptReason> guess_for(const Block* block) const;
  bool may_guess(DeoptReason deopt_reason) const;

  bool is_false(Test test) { return emitter.decide(emitter.canonical(test)) == false; }
  // Makes sure of `test`, unless it is known. If it is not, `may_guess(deopt_reason)` must hold.
  void guard(Test test, DeoptReason deopt_reason);

  Emitter& emitter;
  const Loop& loop;

 private:
  Node* entry_;
};

// Each of these has a file of its own.
void make_counted(Preheader& preheader);
void predicate_checks(Preheader& preheader, const CountedLoop& counted);

}  // namespace bromo::optimizer
