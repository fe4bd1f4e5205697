// Which local variables a method may still read.
#pragma once

#include "classfile/analysis/control_flow.h"
#include "classfile/analysis/slot_set.h"

namespace bromo::classfile {

// Any instruction in a try range is taken to reach its handlers. Both slots of a long or double
// are live together. Optimized code drops a dead local, so a deoptimized frame has 0 there.
class Liveness {
 public:
  // Borrows `flow`. Results live in `arena`.
  Liveness(Arena& arena, const ControlFlow& flow);

  const SlotSet& live_in(BlockIndex block) const { return live_in_[block]; }
  // Returns the locals that are live before the instruction at `bci`. Takes time in proportion to
  // the size of its block.
  SlotSet live_at(Bci bci) const;

 private:
  // The use and def sets of a block's instructions, from some bci on.
  struct Summary {
    SlotSet read_first;
    SlotSet written;
  };

  // A slot that counts as read by each instruction of a range.
  struct KeptSlot {
    Bci start;
    Bci end;
    uint32_t local;
  };

  void keep_named_locals();
  Summary summarize(Bci start, Bci end) const;
  bool add_live(const BasicBlock& block, const Summary& summary, SlotSet& live) const;

  Arena& arena_;
  const ControlFlow& flow_;
  BlockTable<SlotSet> live_in_;
  ArenaVector<KeptSlot> kept_{arena_};
};

}  // namespace bromo::classfile
