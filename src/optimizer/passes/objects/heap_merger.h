// Joins the virtual heaps of a block's predecessors.
//
// The objects that one phi or one slot has on the different ways in become one virtual object,
// their *heir*, whose slots are phis. Invariant: an object has at most one heir, so no two virtual
// objects are ever the same one. Whatever cannot be joined like that is made real in the
// predecessors.
//
// A loop's header is joined from its preheader alone, on the guess that the latch will fit.
#pragma once

#include "optimizer/passes/objects/escape_walk.h"
#include "optimizer/passes/objects/object_liveness.h"

namespace bromo::optimizer {

// The node before which code is added at the end of a block. A loop's entry or poll stays last.
Node* end_of(const Block& block);

class HeapMerger : Immovable {
 public:
  HeapMerger(EscapeWalk& walk, Block& block);

  // Fills `merged` with the objects that the live values and the phis lead to. `heaps` are those at
  // the ends of the predecessors, a latch aside.
  void merge(std::span<VirtualHeap* const> heaps, const ObjectLiveness::LiveValue* live,
             VirtualHeap& merged);
  // Gives the header's phis their second inputs, and checks the guess.
  void close_loop(VirtualHeap& at_latch);

 private:
  // A value on the way in from each predecessor.
  using Incoming = FunctionRef<Node*(size_t)>;

  // A phi of the graph or a slot, whose value from the latch is not known yet.
  struct OpenValue {
    Node* phi;
    TrackedObject* holder;
    size_t slot;
    Node* merged;  // A phi, or an object's name.
  };

  bool are_all_same(Incoming values) const;
  void keep(TrackedObject& object);
  bool can_keep_virtual(TrackedObject& object);
  void merge_phi(Node* phi);
  Node* merge_slot(TrackedObject& holder, size_t slot, Incoming values);
  Node* merge_objects(Incoming values, FunctionRef<TrackedObject&()> heir_of_slot);
  void inherit(TrackedObject& heir, Incoming objects);
  Node* merge_real_values(Incoming values, Type type, const Facts& facts);
  Node* real_value(Incoming values, size_t predecessor);
  Node* value_at_latch(const OpenValue& open, VirtualHeap& at_latch);
  void close(const OpenValue& open, VirtualHeap& at_latch);

  EscapeWalk& walk_;
  Block& block_;
  const Loop* const loop_;               // Null unless the block is its header.
  std::span<VirtualHeap* const> heaps_;  // Valid during `merge`.
  VirtualHeap* merged_ = nullptr;
  ArenaVector<Node*> new_phis_;
  ArenaVector<OpenValue> open_values_;  // A holder comes before what it holds.
};

}  // namespace bromo::optimizer
