// The one way in which objects move while the program runs: a single pass that copies what is
// reachable out of the young generation, and perhaps out of a batch of sparse old regions.
//
//   pause     swap the cards; evacuate what root tables, code and threads' handles refer to
//   tracing   frames, cards, and all that they lead to; the load barrier is armed
//   pause     the trace is over
//   clearing  weak references and weak roots; the barrier gives null for what was not reached
//   pause     no thread is between a load and its barrier any more
//   settling  free the regions
//
// A pause goes on with the phases that follow for as long as its budget lasts, so most evacuations
// have only the first pause.
#pragma once

#include "heap/evacuation/from_space.h"
#include "heap/evacuation/thread_roots.h"

namespace bromo::heap {

class Evacuation : Immovable {
 public:
  enum class Phase : uint8_t { kIdle, kTracing, kClearing, kSettling };

  // An evacuation can take the snapshot of `marking`.
  constexpr explicit Evacuation(Marking& marking) : thread_roots_{marking} {}

  Phase phase() const { return load_acquire(phase_); }
  bool is_active() const { return phase() != Phase::kIdle; }
  // The value for `BarrierState::forwarding_floor`.
  uint32_t forwarding_floor() const {
    return phase_ == Phase::kTracing || phase_ == Phase::kClearing ? from_space_.floor()
                                                                   : kNothingMoves;
  }

  // The world is stopped.
  void begin(EvacuationPlan plan);
  // While the evacuation is tracing, any number of threads may call this at once; otherwise only
  // one. After kDone, the outcome is complete and `end` is due.
  Progress advance(const TimeSlice& slice);
  void end() { store_release(phase_, Phase::kIdle); }

  // The plan and the outcome stay valid until the next evacuation begins.
  const EvacuationPlan& plan() const { return plan_; }
  const EvacuationOutcome& outcome() const { return outcome_; }

  // The load barrier's work: returns the survivor, or null if it is too late for the object to
  // survive.
  Ref forward(Ref object);
  // Runs the load barrier on each of the strong slots, as cheaply as a worker would.
  void heal(std::span<Ref> slots);
  // See Hooks::process_stack.
  Address process_stack(Thread& owner, Address fp);

  // A copier, borrowed for as long as the lease lasts.
  class Lease : public WorkerGroup<Copier>::Lease {
   public:
    Lease(Evacuation& evacuation, bool is_alone);
  };

 private:
  Progress trace(const TimeSlice& slice);
  bool find_cards(Copier& copier);
  void end_trace();

  Phase phase_ = Phase::kIdle;
  EvacuationPlan plan_;
  EvacuationOutcome outcome_{};
  FromSpace from_space_;
  ThreadRoots thread_roots_;
  WorkerGroup<Copier> group_;
  Clearing clearing_;
  uint32_t next_carded_{};
  RegionIndex carded_limit_{};
};

// Race: the slot changes before it is healed. Whatever a thread or a worker has put there is a
// survivor, so the compare-and-swap may simply fail. A worker skips a healed slot, so the card is
// marked here.
inline void heal_slot(Ref& slot, Ref object, Ref survivor) {
  if (survivor == object) return;
  compare_and_set(slot, object, survivor);
  mark_card(&slot);
}

}  // namespace bromo::heap
