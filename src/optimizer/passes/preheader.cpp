// What may be guessed before a loop, and the guards that check it.
#include "optimizer/passes/preheader.h"

namespace bromo::optimizer {
namespace {

// A guess that fails costs a compilation, so it has to save more than one check.
constexpr float kMinRunsForGuess = 2;

}  // namespace

Preheader::Preheader(Emitter& emitter, const Loop& loop)
    : emitter{emitter}, loop{loop}, entry_{entry_of(loop)} {
  emitter.move_before(entry_ != nullptr ? entry_ : loop.preheader()->terminator());
}

bool Preheader::is_colder_than(const Block* block) const {
  return loop.preheader()->frequency <= block->frequency;
}

bool Preheader::may_guess(DeoptReason deopt_reason) const {
  return entry_ != nullptr &&
         !has_deoptimized(*entry_->state->method, Bci{entry_->state->bci}, deopt_reason);
}

std::optional<DeoptReason> Preheader::guess_for(const Block* block) const {
  // A check on one arm of a branch fails more often, and must not take the others down with it.
  const DeoptReason deopt_reason =
      block->dominates(loop.latch()) ? DeoptReason::kLoopPredicate : DeoptReason::kSpeculation;
  const bool pays = block->frequency >= loop.preheader()->frequency * kMinRunsForGuess;
  return pays && may_guess(deopt_reason) ? std::optional{deopt_reason} : std::nullopt;
}

void Preheader::guard(Test test, DeoptReason deopt_reason) {
  test = emitter.canonical(test);
  if (emitter.decide(test) == true) return;
  Node* guard = emitter.graph.new_guard(test, deopt_reason, entry_->state);
  emitter.set_test(guard, test);
  emitter.insert(guard);
  emitter.learn(test);
}

}  // namespace bromo::optimizer
