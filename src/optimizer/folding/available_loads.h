// The contents of memory that are known at a point, from earlier loads and stores.
#pragma once

#include "base/function_ref.h"
#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

// An immutable list, newest first, so that blocks share it. A full list forgets its oldest entries.
class AvailableLoads {
 public:
  // What the plain `load` would read, or null.
  Node* find(const Node& load) const;

  // After `access`, a plain load or store, memory holds `value` at its address.
  AvailableLoads with(Arena& arena, const Node& access, Node* value) const;
  AvailableLoads after_write(Arena& arena, Location written) const;
  AvailableLoads after_store(Arena& arena, const Node& store) const;
  AvailableLoads common_with(Arena& arena, AvailableLoads other) const;

 private:
  struct Entry {
    const Entry* older;
    const Node* access;
    Node* value;
    uint32_t count;
  };

  AvailableLoads filtered(Arena& arena, FunctionRef<bool(const Entry&)> keep) const;

  const Entry* newest_ = nullptr;
};

// Whether a write to `written` may change what is at the address of the plain load or store.
bool is_changed_by(Location written, const Node& access);

}  // namespace bromo::optimizer
