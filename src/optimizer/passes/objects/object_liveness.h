// Where the values are live that may stand for a new object: allocations, and the phis and loads
// that come from them.
//
// Escape analysis forgets an object that no live value leads to. So its work at a block is
// proportional to what is live there, and a dead object is never allocated for a merge.
#pragma once

#include "optimizer/passes/objects/object_shape.h"

namespace bromo::optimizer {

class ObjectLiveness {
 public:
  // A value, in a list of those that are live where one block starts.
  struct LiveValue {
    const LiveValue* next;
    Node* value;
  };

  explicit ObjectLiveness(Graph& graph);

  bool has_objects() const { return !candidates_.empty(); }
  // Null unless the node allocates an object that can be taken apart.
  const ObjectShape* shape_of(const Node* node) {
    return candidate_of_[node] == nullptr ? nullptr : candidate_of_[node]->shape;
  }
  // Whether a checkpoint marks the end of the candidate's constructor.
  bool has_constructor(const Node* node) { return candidate_of_[node]->has_constructor; }
  // The block's own phis are not listed. A lock in a frame state counts as a use.
  const LiveValue* live_into(const Block* block) { return live_into_[block]; }

 private:
  struct Candidate {
    Node* value;
    const ObjectShape* shape;
    ArenaVector<Block*> used_in;
    bool has_constructor = false;
  };

  void find_candidates();
  bool may_pass_on_object(const Node& node);
  void find_uses(Block* block);
  void note_use(const Node* value, Block* block);
  void mark_live_range(Candidate& candidate);

  Graph& graph_;
  ArenaVector<Candidate*> candidates_;
  NodeMap<Candidate*> candidate_of_;
  BlockMap<const LiveValue*> live_into_;
};

}  // namespace bromo::optimizer
