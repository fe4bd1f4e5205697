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

bool Preheader::may_guess(Surprise surprise) const {
  return entry_ != nullptr && !has_surprised(*entry_->state->method, entry_->state->bci, surprise);
}

std::optional<Surprise> Preheader::guess_for(const Block* block) const {
  // A check on one arm of a branch fails more often, and must not take the others down with it.
  const Surprise surprise =
      block->dominates(loop.latch()) ? Surprise::kLoopPredicate : Surprise::kSpeculation;
  const bool pays = block->frequency >= loop.preheader()->frequency * kMinRunsForGuess;
  return pays && may_guess(surprise) ? std::optional{surprise} : std::nullopt;
}

void Preheader::guard(Test test, Surprise surprise) {
  test = emitter.canonical(test);
  if (emitter.decide(test) == true) return;
  Node* guard = emitter.graph.new_guard(test, surprise, entry_->state);
  emitter.set_test(guard, test);
  emitter.insert(guard);
  emitter.learn(test);
}

}  // namespace bromo::optimizer
