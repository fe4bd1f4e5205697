// The loads and stores of a loop that is to run in vectors, and the check of their dependences.
#pragma once

#include "optimizer/passes/loops/counted_loop.h"

namespace bromo::optimizer {

class VectorAccesses {
 public:
  VectorAccesses(Arena& arena, const CountedLoop& counted)
      : counted_{counted}, loop_{*counted.loop}, accesses_{arena} {}

  // False unless the access is to a fixed element, or goes on to the next element in each
  // iteration.
  bool add(Node* access);
  // Whether the node loads an invariant element, and stayed in the loop only because a store may be
  // to the same array.
  bool is_fixed_element(const Node* node) const;
  bool has_store() const;
  // Whether a batch that faults has had no effect. A narrowing store takes several instructions.
  bool can_stop_at_fault(uint32_t lane_bytes) const;

  // Emits a kInt that is not 0 if a batch could write an element that another of its lanes
  // accesses, or if an offset could wrap. The emitter is before the loop.
  Node* emit_dependence_check(Emitter& emitter, int32_t lanes) const;

 private:
  Node* emit_wrap_check(Emitter& emitter, const Node* access) const;
  Node* emit_array_hazard(Emitter& emitter, const Node* earlier, const Node* later,
                          int32_t lanes) const;
  Node* emit_raw_hazard(Emitter& emitter, const Node* earlier, const Node* later,
                        int32_t lanes) const;

  const CountedLoop& counted_;
  const Loop& loop_;
  ArenaVector<Node*> accesses_;
};

inline bool has_same_index(const Node* first, const Node* second) {
  return first->input(1) == second->input(1) && first->access.scale == second->access.scale;
}

}  // namespace bromo::optimizer
