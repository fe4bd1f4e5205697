// Lays out the code by joining blocks into chains along the heaviest edges first (Pettis and
// Hansen, PLDI 1990). An edge weighs what falling through it saves, so a loop is cut at an exit
// test, which is what rotates it.
#include <algorithm>

#include "optimizer/backend/lir/block_order.h"

namespace bromo::optimizer::lir {
namespace {

// Relative to the entry of the function or the header of the block's loop.
constexpr float kColdFrequency = 0.01F;
constexpr float kHotLoopFrequency = 4;

class BlockPlacer {
 public:
  BlockPlacer(const Function& function, const std::vector<bool>& only_jumps)
      : blocks_{function.blocks}, links_(blocks_.size()) {
    find_destinations(only_jumps);
    for (Block* block : blocks_) {
      links_[block->index].other_end = block;
      links_[block->index].is_cold = is_cold(*block);
    }
  }

  Layout run() {
    std::vector<Edge> edges = collect_edges();
    // Of a loop's equal exit tests, the first is cut.
    std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) {
      return a.weight != b.weight ? a.weight > b.weight : a.from->index > b.from->index;
    });
    for (const Edge& edge : edges) try_to_join(*edge.from, *edge.to);
    place_chains(false);
    place_chains(true);
    mark_hot_loops(edges);
    return std::move(layout_);
  }

 private:
  struct Edge {
    Block* from;
    Block* to;
    float frequency;
    float weight;
  };

  struct Links {
    Block* previous = nullptr;
    Block* next = nullptr;
    Block* other_end = nullptr;  // Valid at the two ends of a chain.
    bool is_cold = false;
    bool is_placed = false;
    uint32_t position = 0;
  };

  Links& links_of(const Block& block) { return links_[block.index]; }
  bool is_kept(const Block& block) const { return layout_.destinations[block.index] == &block; }

  // A loop header always stays, so following empty blocks ends.
  void find_destinations(const std::vector<bool>& only_jumps) {
    auto& destinations = layout_.destinations;
    destinations.assign(blocks_.begin(), blocks_.end());
    for (size_t i = blocks_.size() - 1; i > 0; --i) {
      const Block& block = *blocks_[i];
      if (!only_jumps[i] || block.is_loop_header()) continue;
      const Block& successor = *block.successors.front();
      if (successor.index > i || successor.is_loop_header()) {
        destinations[i] = destinations[successor.index];
      }
    }
  }

  static bool is_cold(const Block& block) {
    if (block.loop == nullptr) return block.frequency < kColdFrequency;
    return block.frequency < kColdFrequency * std::max(1.0F, block.loop->header->frequency);
  }

  static float weight_of(const Block& from, const Block& to) {
    const float frequency = edge_frequency(from, to);
    if (from.successors.size() == 1 || from.successors.back()->is_landing_pad) {
      return frequency * 1.1F;  // It also saves the jump itself.
    }
    const bool can_leave_loop = std::any_of(
        from.successors.begin(), from.successors.end(),
        [&](const Block* successor) { return successor->loop_depth() < from.loop_depth(); });
    return can_leave_loop ? frequency * 0.95F : frequency;
  }

  std::vector<Edge> collect_edges() const {
    std::vector<Edge> edges;
    for (Block* from : blocks_) {
      if (!is_kept(*from) || from->successors.size() > 2) continue;
      for (const Block* to : from->successors) {
        if (to->is_landing_pad) continue;
        edges.push_back({from, layout_.destinations[to->index], edge_frequency(*from, *to),
                         weight_of(*from, *to)});
      }
    }
    return edges;
  }

  void try_to_join(Block& from, Block& to) {
    Links& tail = links_of(from);
    Links& head = links_of(to);
    if (tail.next != nullptr || head.previous != nullptr || tail.other_end == &to) return;
    if (tail.is_cold != head.is_cold) return;
    Block* first = tail.other_end;
    Block* last = head.other_end;
    tail.next = &to;
    head.previous = &from;
    links_of(*first).other_end = last;
    links_of(*last).other_end = first;
  }

  // A chain goes where its earliest block would.
  void place_chains(bool cold) {
    for (Block* block : blocks_) {
      if (!is_kept(*block) || links_of(*block).is_placed) continue;
      if (links_of(*block).is_cold != cold && block->index != 0) continue;
      while (links_of(*block).previous != nullptr) block = links_of(*block).previous;
      for (; block != nullptr; block = links_of(*block).next) {
        links_of(*block).is_placed = true;
        links_of(*block).position = static_cast<uint32_t>(layout_.blocks.size());
        layout_.blocks.push_back({block, false});
      }
    }
  }

  // Padding pays where a frequent backward jump lands and little falls into it.
  void mark_hot_loops(const std::vector<Edge>& edges) {
    for (const Edge& edge : edges) {
      const Links& target = links_of(*edge.to);
      if (edge.to->loop == nullptr || !edge.to->loop->is_innermost) continue;
      if (target.position > links_of(*edge.from).position) continue;
      if (edge.frequency >= kHotLoopFrequency && edge.frequency >= 0.7F * edge.to->frequency) {
        layout_.blocks[target.position].starts_hot_loop = true;
      }
    }
  }

  std::span<Block* const> blocks_;
  std::vector<Links> links_;
  Layout layout_;
};

}  // namespace

Layout lay_out_blocks(const Function& function, const std::vector<bool>& only_jumps) {
  return BlockPlacer{function, only_jumps}.run();
}

}  // namespace bromo::optimizer::lir
