// The memory that a loop may write, and by which nodes.
#pragma once

#include <algorithm>

#include "optimizer/folding/available_loads.h"

namespace bromo::optimizer {

class LoopWrites {
 public:
  LoopWrites(Arena& arena, const Loop& loop) : writes_{arena} {
    for (const Block* block : loop.blocks) {
      for (const Node* node : block->nodes()) {
        const Location written = node->effects().writes;
        add(written, node);
        if (node->has(kAccesses) && !node->is(Op::kLoad) && node->access.location != written)
          add(node->access.location, node);
      }
    }
  }

  bool may_change(const Node& load) const {
    if (!load.access.is_plain()) return true;
    return std::ranges::any_of(
        writes_, [&](const Write& write) { return is_changed_by(write.location, load); });
  }

  // The one node that may change what a plain load reads, or null.
  const Node* only_writer(const Node& load) const {
    const auto is_relevant = [&](const Write& write) {
      return is_changed_by(write.location, load);
    };
    return std::ranges::count_if(writes_, is_relevant) == 1
               ? std::ranges::find_if(writes_, is_relevant)->only_writer
               : nullptr;
  }

 private:
  struct Write {
    Location location;
    const Node* only_writer;
  };

  void add(Location location, const Node* writer) {
    if (location == Location::kNone) return;
    const auto known = std::ranges::find(writes_, location, &Write::location);
    if (known == writes_.end()) return writes_.push_back({location, writer});
    known->only_writer = nullptr;
  }

  ArenaVector<Write> writes_;
};

}  // namespace bromo::optimizer
