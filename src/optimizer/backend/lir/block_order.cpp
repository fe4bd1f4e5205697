// Finds loops and puts the blocks in the allocator's order.
//
// A loop is the target of retreating edges, with those of its depth-first descendants that reach
// them. So a cycle with two entries is a loop too; nothing after this needs more than a heuristic.
#include "optimizer/backend/lir/block_order.h"

#include <algorithm>

namespace bromo::optimizer::lir {
namespace {

class BlockOrderer {
 public:
  explicit BlockOrderer(Function& function)
      : function_{function}, visits_(function.blocks.size()) {}

  void run() {
    search();
    BROMO_CHECK(postorder_.size() == function_.blocks.size());
    for (Block* block : postorder_) find_loop(*block);
    for (Block* block : postorder_) link_into_parent(*block);
    function_.blocks.clear();
    append_members(first_top_level_, nullptr);
    for (uint32_t i = 0; i < function_.blocks.size(); ++i) function_.blocks[i]->index = i;
  }

 private:
  struct Visit {
    uint32_t entered = 0;
    uint32_t left = 0;
    Block* next_sibling = nullptr;
    Block* first_member = nullptr;  // Of the loop that this block heads.
  };

  Visit& visit_of(const Block& block) { return visits_[block.index]; }

  bool is_ancestor(const Block& ancestor, const Block& block) {
    return visit_of(ancestor).entered <= visit_of(block).entered &&
           visit_of(block).left <= visit_of(ancestor).left;
  }

  // Rare successors are searched first, which puts frequent ones first in reverse postorder.
  void search() {
    struct Step {
      Block* block;
      bool is_leaving;
    };
    std::vector<Step> stack{{function_.blocks.front(), false}};
    uint32_t clock = 0;
    while (!stack.empty()) {
      const auto [block, is_leaving] = stack.back();
      stack.pop_back();
      if (is_leaving) {
        visit_of(*block).left = ++clock;
        postorder_.push_back(block);
      } else if (visit_of(*block).entered == 0) {
        visit_of(*block).entered = ++clock;
        stack.push_back({block, true});
        const auto first = static_cast<ptrdiff_t>(stack.size());
        for (Block* successor : block->successors) stack.push_back({successor, false});
        std::sort(stack.begin() + first, stack.end(), [](const Step& a, const Step& b) {
          return a.block->frequency > b.block->frequency;
        });
      }
    }
  }

  // In postorder, inner loops are found first.
  void find_loop(Block& header) {
    for (Block* predecessor : header.predecessors) {
      if (is_ancestor(header, *predecessor)) pending_.push_back(predecessor);
    }
    if (pending_.empty()) return;
    Loop* loop = function_.arena.make<Loop>(&header);
    header.loop = loop;
    while (!pending_.empty()) {
      Block* block = pending_.back();
      pending_.pop_back();
      if (block->loop == nullptr) {
        block->loop = loop;
      } else {
        Loop* outermost = block->loop;
        while (outermost->parent != nullptr) outermost = outermost->parent;
        if (outermost == loop) continue;
        outermost->parent = loop;
        loop->is_innermost = false;
        block = outermost->header;
      }
      for (Block* predecessor : block->predecessors) {
        if (is_ancestor(header, *predecessor)) pending_.push_back(predecessor);
      }
    }
  }

  void link_into_parent(Block& block) {
    const Loop* parent = block.is_loop_header() ? block.loop->parent : block.loop;
    Block*& first = parent == nullptr ? first_top_level_ : visit_of(*parent->header).first_member;
    visit_of(block).next_sibling = first;
    first = &block;
  }

  void append_members(Block* first, const Loop* parent) {
    for (Block* block = first; block != nullptr; block = visit_of(*block).next_sibling) {
      function_.blocks.push_back(block);
      if (!block->is_loop_header()) continue;
      block->loop->depth = parent == nullptr ? 1 : parent->depth + 1;
      append_members(visit_of(*block).first_member, block->loop);
      block->loop->end = static_cast<uint32_t>(function_.blocks.size());
    }
  }

  Function& function_;
  std::vector<Visit> visits_;
  std::vector<Block*> postorder_;
  std::vector<Block*> pending_;
  Block* first_top_level_ = nullptr;
};

}  // namespace

void order_blocks(Function& function) { BlockOrderer{function}.run(); }

}  // namespace bromo::optimizer::lir
