// Rewrites frame states for a virtual heap.
//
// Invariant: a state lists each virtual object that it reaches with the slots that the object has
// at the state's node, so deoptimization can rebuild it. No other code has seen the object.
#pragma once

#include "optimizer/passes/objects/escape_walk.h"

namespace bromo::optimizer {

class StateDescriber {
 public:
  explicit StateDescriber(EscapeWalk& walk);

  // Nodes that shared a state or a caller's go on sharing it while the objects in it are unchanged.
  FrameState* describe(FrameState* state, VirtualHeap& heap);

 private:
  // The latest results for one state.
  struct Rewritten {
    FrameState* as_scope = nullptr;
    FrameState* as_innermost = nullptr;
  };

  Rewritten& rewritten(FrameState& state);
  Node* value_for(Node* value);
  FrameState* rewrite_scope(FrameState* scope);
  void describe_older(const VirtualObjectState& object);
  void describe_found(const TrackedObject& object);
  bool has_descriptions(const FrameState& state) const;
  std::span<VirtualObjectState> copy_descriptions();

  EscapeWalk& walk_;
  VirtualHeap* heap_ = nullptr;
  uint32_t search_ = 0;
  const uint32_t first_mark_;
  ArenaVector<Rewritten> rewritten_;  // By a state's mark, from the first on.
  ArenaVector<const TrackedObject*> found_;
  // The descriptions under construction. Only the sizes of their spans count.
  ArenaVector<VirtualObjectState> objects_;
  ArenaVector<VirtualObjectState::FieldValue> fields_;
};

}  // namespace bromo::optimizer
