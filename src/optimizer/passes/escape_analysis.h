// Finds the allocations that need not happen, or need happen only on rare paths.
#pragma once

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

struct FieldSlot {
  Access access;  // For the constant index 0.
  // Where it is written, for any object of the family.
  ArenaVector<Block*> written_in;
};

// Objects that meet in phis. They have one class and length, and go or stay together.
struct Family {
  explicit Family(Arena& arena) : fields{arena} {}

  // Where the object that `access` addresses keeps the value, or `fields.size()`.
  size_t field_index(const Node& access) const;

  Class* klass = nullptr;
  int32_t length = 0;
  bool is_box = false;  // Its value is its first field.
  bool has_phis = false;
  bool is_locked = false;
  bool must_stay = false;
  ArenaVector<FieldSlot> fields;
};

// An allocation, a kBox or a phi of them, whose fields can be kept as plain values.
//
// Invariant: at most one live value stands for each object. So an input of such a phi is dead
// beyond it, and the phi takes over its fields.
struct RemovableObject {
  RemovableObject(Arena& arena, Node* definition)
      : node{definition}, needed_at{arena}, escapes_in{arena}, used_in{arena} {}

  Node* node;
  Family* family = nullptr;
  // It has to be made just before each of these nodes, whose state re-executes. None reaches
  // another, and each dominates all the uses that it reaches.
  ArenaVector<Node*> needed_at;

  ArenaVector<Block*> escapes_in;
  ArenaVector<Block*> used_in;
  // No block later in the graph's order leads to a use, or has a state that holds its lock.
  uint32_t last_order = 0;
};

// In the order of their definitions. An object that is stored in another escapes, until that one
// has been removed.
ArenaVector<RemovableObject*> find_removable_objects(Graph& graph);

}  // namespace bromo::optimizer
