// What may be speculated before a loop, and the guards that check it.
#include "optimizer/passes/loops/preheader.h"

namespace bromo::optimizer {
namespace {

// A speculation that fails costs a compilation, so it has to save more than one check.
constexpr float kMinRunsToSpeculate = 2;

}  // namespace

Preheader::Preheader(Emitter& emitter, const Loop& loop)
    : emitter{emitter}, loop{loop}, entry_{entry_of(loop)} {
  emitter.move_before(entry_ != nullptr ? entry_ : loop.preheader()->terminator());
}

bool Preheader::is_colder_than(const Block* block) const {
  return loop.preheader()->frequency <= block->frequency;
}

bool Preheader::may_speculate(DeoptReason reason) const {
  return entry_ != nullptr && !has_deoptimized(*entry_->state->method, entry_->state->bci, reason);
}

std::optional<DeoptReason> Preheader::speculation_for(const Block* block) const {
  // A check on one arm of a branch fails more often, so it has a reason of its own, and its failure
  // leaves the other checks hoisted.
  const DeoptReason reason =
      block->dominates(loop.latch()) ? DeoptReason::kLoopPredicate : DeoptReason::kSpeculation;
  const bool pays = block->frequency >= loop.preheader()->frequency * kMinRunsToSpeculate;
  return pays && may_speculate(reason) ? std::optional{reason} : std::nullopt;
}

void Preheader::guard(Test test, DeoptReason reason) {
  test = emitter.canonical(test);
  if (emitter.decide(test) == true) return;
  Node* guard = emitter.graph.new_guard(test, reason, entry_->state);
  emitter.set_test(guard, test);
  emitter.insert(guard);
  emitter.learn(test);
}

}  // namespace bromo::optimizer
