// Escape analysis: finds the allocations that need not happen, or need happen only on rare paths.
#pragma once

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

// A field or an element of the objects of one EscapeSet.
struct FieldSlot {
  Access access;  // With the element's position in its offset, and so for the index 0.
  // The blocks that store to it, in any object of the set.
  ArenaVector<Block*> written_in;
};

// Objects that meet in phis. They have one class and length, and are all removed or all kept.
struct EscapeSet {
  explicit EscapeSet(Arena& arena) : fields{arena} {}

  // The position in `fields` of what the load or store addresses, or `fields.size()`.
  size_t field_index(const Node& access) const;

  Class* klass = nullptr;
  int32_t length = 0;
  bool is_box = false;  // A box's value is the first of `fields`.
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
      : node{definition}, materialized_at{arena}, escapes_in{arena}, used_in{arena} {}

  Node* node;
  EscapeSet* escape_set = nullptr;
  // The object is allocated after all just before each of these nodes, whose states re-execute.
  // None of the nodes reaches another, and each dominates all the uses that it reaches.
  ArenaVector<Node*> materialized_at;

  ArenaVector<Block*> escapes_in;
  ArenaVector<Block*> used_in;
  // No block with a higher Block::order leads to a use, or has a state that holds the object's
  // lock.
  uint32_t last_order = 0;
};

// Lists the objects in the order of their definitions. An object that is stored in another escapes,
// until a later round finds the other one gone.
ArenaVector<RemovableObject*> find_removable_objects(Graph& graph);

}  // namespace bromo::optimizer
