// Block order, dominators, loops and frequencies. Each takes one sweep, as the graph is reducible.
#include <algorithm>

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {
namespace {

constexpr uint32_t kUnvisited = ~uint32_t{0};
// Keeps frequencies finite, and the code around a loop from looking dead.
constexpr float kMaxRepeatChance = 0.999F;

const Block* ancestor_at(const Block* block, uint32_t depth) {
  while (block->dominator_depth > depth) {
    block =
        block->far_dominator->dominator_depth >= depth ? block->far_dominator : block->dominator;
  }
  return block;
}

std::span<Block*> reverse_postorder(Graph& graph, BlockMap<uint32_t>& next_successor) {
  const std::span<Block*> order = graph.arena.make_array<Block*>(graph.block_count());
  // The stack grows from the front of the array, and the result from its back.
  size_t depth = 0;
  size_t start = order.size();
  order[depth++] = graph.entry();
  next_successor[graph.entry()] = 0;
  while (depth != 0) {
    Block* block = order[depth - 1];
    const size_t count = block->successors.size();
    if (next_successor[block] == count) {
      --depth;
      order[--start] = block;
      continue;
    }
    Block* successor = block->successors[count - ++next_successor[block]];
    if (next_successor[successor] == kUnvisited) {
      next_successor[successor] = 0;
      order[depth++] = successor;
    }
  }
  return order.subspan(start);
}

void drop_dead_edges(Block* block, BlockMap<uint32_t>& next_successor) {
  for (size_t i = block->predecessors.size(); i-- > 0;) {
    Block* predecessor = block->predecessors[i];
    if (next_successor[predecessor] == kUnvisited) Graph::remove_edge(predecessor, block);
  }
  if (block->predecessors.size() != 1) return;
  for (Node* phi : block->phis()) Graph::replace(phi, phi->input(0));
}

bool has_back_edge(const Block* block) {
  return block->predecessors.size() == 2 && block->predecessors[1]->order >= block->order;
}

void find_dominator(Block* block) {
  Block* dominator = block->predecessors[0];
  if (!has_back_edge(block)) {
    for (Block* other : block->predecessors) dominator = common_dominator(dominator, other);
  }
  block->set_dominator(dominator);
}

// A loop while it is being found, when its blocks are not yet together.
struct FoundLoop : Loop {
  Block* first = nullptr;
  uint32_t size = 0;
  uint32_t next_position = 0;
};

FoundLoop* found(Loop* loop) { return static_cast<FoundLoop*>(loop); }

// Finds the loop of a header, after the loops inside it have been found.
Loop* find_loop(Arena& arena, Block* header, ArenaVector<Block*>& work) {
  auto* loop = arena.make<FoundLoop>();
  loop->first = header;
  loop->size = 1;
  header->loop = loop;
  work.push_back(header->predecessors[1]);
  while (!work.empty()) {
    Block* block = work.back();
    work.pop_back();
    Loop* inner = block->loop;
    while (inner != nullptr && inner->parent != nullptr) inner = inner->parent;
    if (inner == nullptr) {
      block->loop = loop;
      ++loop->size;
      work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
    } else if (inner != loop) {
      inner->parent = loop;
      loop->is_innermost = false;
      loop->size += found(inner)->size;
      work.push_back(found(inner)->first->predecessors[0]);
    }
  }
  return loop;
}

// Moving each loop's blocks up to its header keeps the order topological.
std::span<Block*> gather_loops(Arena& arena, std::span<Block*> order) {
  const std::span<Block*> gathered = arena.make_array<Block*>(order.size());
  uint32_t outermost_position = 0;
  const auto position_in = [&](Loop* loop) -> uint32_t& {
    return loop == nullptr ? outermost_position : found(loop)->next_position;
  };
  for (Block* block : order) {
    FoundLoop* loop = found(block->loop);
    if (loop != nullptr && loop->first == block) {
      loop->next_position = position_in(loop->parent);
      position_in(loop->parent) += loop->size;
      loop->blocks = gathered.subspan(loop->next_position, loop->size);
      if (loop->parent != nullptr) loop->depth = loop->parent->depth + 1;
    }
    block->order = position_in(loop)++;
    gathered[block->order] = block;
  }
  return gathered;
}

// Sets frequencies relative to the first block. An inner header's `repeats` are known already.
void propagate_frequencies(std::span<Block*> blocks, BlockMap<float>& repeats) {
  blocks[0]->frequency = 1;
  for (Block* block : blocks.subspan(1)) {
    const Block* first = block->predecessors[0];
    if (block->is_loop_header()) {
      block->frequency = first->frequency * repeats[block];
    } else if (first->successors.size() > 1) {
      block->frequency = first->frequency * block->probability;
    } else {
      block->frequency = 0;
      for (const Block* from : block->predecessors) block->frequency += from->frequency;
    }
  }
}

}  // namespace

bool Block::dominates(const Block* other) const {
  return ancestor_at(other, dominator_depth) == this;
}

void Block::set_dominator(Block* immediate) {
  dominator = immediate;
  dominator_depth = immediate->dominator_depth + 1;
  const Block* far = immediate->far_dominator;
  const bool jumps_are_equal = immediate->dominator_depth - far->dominator_depth ==
                               far->dominator_depth - far->far_dominator->dominator_depth;
  far_dominator = jumps_are_equal ? far->far_dominator : immediate;
}

Block* common_dominator(Block* first, Block* second) {
  while (first != second) {
    if (first->dominator_depth < second->dominator_depth) std::swap(first, second);
    first = first->far_dominator->dominator_depth > second->dominator_depth ? first->far_dominator
                                                                            : first->dominator;
  }
  return first;
}

void Graph::analyze() {
  new_blocks_.clear();
  BlockMap<uint32_t> next_successor{*this, kUnvisited};
  blocks_ = reverse_postorder(*this, next_successor);
  for (uint32_t i = 0; i < blocks_.size(); ++i) {
    blocks_[i]->order = i;
    blocks_[i]->loop = nullptr;
    drop_dead_edges(blocks_[i], next_successor);
  }
  for (Block* block : blocks_.subspan(1)) find_dominator(block);

  loops_ = arena.make_array<Loop*>(std::count_if(blocks_.begin(), blocks_.end(), has_back_edge));
  ArenaVector<Block*> work{arena};
  size_t unfound = loops_.size();
  for (size_t i = blocks_.size(); unfound != 0 && i-- > 0;) {
    if (has_back_edge(blocks_[i])) loops_[--unfound] = find_loop(arena, blocks_[i], work);
  }
  if (!loops_.empty()) blocks_ = gather_loops(arena, blocks_);

  BlockMap<float> repeats{*this};
  for (size_t i = loops_.size(); i-- > 0;) {
    const Loop& loop = *loops_[i];
    propagate_frequencies(loop.blocks, repeats);
    repeats[loop.header()] = 1 / (1 - std::min(loop.latch()->frequency, kMaxRepeatChance));
  }
  propagate_frequencies(blocks_, repeats);
}

}  // namespace bromo::optimizer
