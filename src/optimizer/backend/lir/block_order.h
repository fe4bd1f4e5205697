// The two orders of blocks: the one that the allocator works in, and the one that the code has.
#pragma once

#include <vector>

#include "optimizer/backend/lir/lir.h"

namespace bromo::optimizer::lir {

// Finds the loops, and sorts `function.blocks` so that a block follows its forward predecessors and
// each loop is contiguous. Every block must be reachable.
void order_blocks(Function& function);

struct PlacedBlock {
  Block* block;
  bool starts_hot_loop;
};

struct Layout {
  std::vector<PlacedBlock> blocks;
  // By block index: where a jump to it really goes, since blocks without code are left out.
  std::vector<Block*> destinations;
};

// Arranges allocated blocks so that frequent edges fall through and cold code comes last.
// `only_jumps` says, by block index, which ones have no code but a jump to their one successor.
Layout lay_out_blocks(const Function& function, const std::vector<bool>& only_jumps);

}  // namespace bromo::optimizer::lir
