// Splits bytecode into blocks, links and orders them, and finds their stack depths.
#include "classfile/analysis/control_flow.h"

#include <algorithm>

#include "classfile/analysis/slot_flow.h"

namespace bromo::classfile {
namespace {

// Gathers one list of blocks after another, each without repeats.
class EdgeList {
 public:
  EdgeList(Arena& arena, size_t block_count)
      : arena_{arena}, edges_{arena}, is_listed_{arena.make_array<bool>(block_count)} {}

  void add(BlockIndex block) {
    if (!std::exchange(is_listed_[block], true)) edges_.push_back(block);
  }

  std::span<const BlockIndex> take() {
    const std::span<BlockIndex> list = arena_.make_array<BlockIndex>(edges_.size());
    for (size_t i = 0; i < list.size(); ++i) {
      list[i] = edges_[i];
      is_listed_[edges_[i]] = false;
    }
    edges_.clear();
    return list;
  }

 private:
  Arena& arena_;
  ArenaVector<BlockIndex> edges_;
  BlockTable<bool> is_listed_;
};

uint32_t depth_after(const MethodBody& method, Bci start, Bci end, uint32_t depth) {
  for (const Instruction instruction : BytecodeStream{method.code.bytecode, start, end}) {
    const auto [pops, pushes] = stack_effect(method.pool, instruction);
    depth = depth - pops + pushes;
  }
  return depth;
}

std::span<const uint16_t> locals_with_return_addresses(Arena& arena,
                                                       std::span<const SlotValue> locals) {
  const auto found = arena.make_array<uint16_t>(std::ranges::count_if(locals, is_return_address));
  auto next = found.begin();
  for (size_t local = 0; local < locals.size(); ++local) {
    if (is_return_address(locals[local])) *next++ = static_cast<uint16_t>(local);
  }
  return found;
}

// Whether one of the `copies` leads to two copies of the same block of `original`.
bool has_ambiguous_edges(Arena& arena, const ControlFlow& original, BlockTable<BasicBlock> copies) {
  struct LatestEdge {
    const BasicBlock* from;
    BlockIndex to;
  };
  const auto latest_edges = original.make_table<LatestEdge>(arena);
  for (const BasicBlock& from : copies) {
    for (const auto edges : {from.successors, from.handlers}) {
      for (const BlockIndex to : edges) {
        LatestEdge& latest = latest_edges[original.index_at(copies[to].start)];
        if (latest.from == &from && latest.to != to) return true;
        latest = {&from, to};
      }
    }
  }
  return false;
}

}  // namespace

ControlFlow::ControlFlow(Arena& arena, const MethodBody& method, EdgesOnly /*edges_only*/)
    : method_{method}, handlers_{arena, method.code.handlers}, return_sites_{arena} {
  find_blocks(arena);
  link_successors(arena);
  link_handlers(arena);
  order_blocks(arena);
}

ControlFlow::ControlFlow(Arena& arena, const MethodBody& method)
    : ControlFlow{arena, method, EdgesOnly{}} {
  if (has_subroutines()) {
    find_stack_depths_with_subroutines(arena);
  } else {
    find_stack_depths();
  }
}

ControlFlow::ControlFlow(Arena& arena, const MethodBody& method, CopySubroutines /*tag*/)
    : ControlFlow{arena, method} {
  if (has_subroutines()) copy_blocks_by_context(arena);
}

BlockIndex ControlFlow::target_of(const BasicBlock& from, Bci target) const {
  if (!has_copies_) return index_at(target);
  for (const auto edges : {from.successors, from.handlers}) {
    for (const BlockIndex next : edges) {
      if (blocks_[next].start == target) return next;
    }
  }
  BROMO_UNREACHABLE();
}

uint32_t ControlFlow::stack_depth_at(Bci bci) const {
  const BasicBlock& block = block_at(bci);
  return depth_after(method_, block.start, bci, block.stack_depth);
}

void ControlFlow::find_blocks(Arena& arena) {
  const MethodCode& code = method_.code;
  const auto length = static_cast<Bci>(code.bytecode.size());
  const std::span<bool> is_start = arena.make_array<bool>(length + 1);
  is_start[length] = true;
  uint32_t count = 0;
  const auto start_block = [&](Bci bci) { count += std::exchange(is_start[bci], true) ? 0 : 1; };

  start_block(Bci{0});
  for (const ExceptionHandler row : code.handlers) {
    for (const Bci bci : {row.start, row.end, row.handler}) start_block(bci);
  }
  for (const Instruction instruction : BytecodeStream{code.bytecode}) {
    const Opcode opcode = instruction.opcode();
    has_monitors_ |= opcode == Opcode::kMonitorenter || opcode == Opcode::kMonitorexit;
    if (falls_through(opcode) && !is_branch(opcode)) continue;
    instruction.for_each_target(start_block);
    start_block(instruction.next_bci());
    if (is_jsr(opcode)) return_sites_.push_back(instruction.next_bci());
  }

  blocks_ = BlockTable<BasicBlock>{arena.make_array<BasicBlock>(count)};
  block_indices_ = arena.make_array<uint16_t>(length);
  Bci bci{};
  for (BlockIndex index = kEntryBlock; index < blocks_.end_key(); ++index) {
    BasicBlock& block = blocks_[index];
    block.start = bci;
    do {
      block.last = bci;
      bci = Instruction{code.bytecode, bci}.next_bci();
    } while (!is_start[bci]);
    block.end = bci;
    for (Bci i = block.start; i < block.end; ++i) block_indices_[i] = static_cast<uint16_t>(index);
  }
}

void ControlFlow::link_successors(Arena& arena) {
  EdgeList edges{arena, blocks_.size()};
  // Only unreachable or unverified code runs off the end.
  const auto add_edge = [&](Bci target) {
    if (target < block_indices_.size()) edges.add(index_at(target));
  };
  for (const Bci site : return_sites_) add_edge(site);
  const std::span<const BlockIndex> after_ret = edges.take();

  for (BasicBlock& block : blocks_) {
    const Instruction last{method_.code.bytecode, block.last};
    if (falls_through(last.opcode())) add_edge(block.end);
    last.for_each_target(add_edge);
    block.successors = last.opcode() == Opcode::kRet ? after_ret : edges.take();
  }
}

void ControlFlow::link_handlers(Arena& arena) {
  if (method_.code.handlers.empty()) return;
  EdgeList edges{arena, blocks_.size()};
  for (BasicBlock& block : blocks_) {
    for (const uint32_t row : handlers_.covering(block.start))
      edges.add(index_at(handlers_[row].handler));
    block.handlers = edges.take();
  }
}

void ControlFlow::order_blocks(Arena& arena) {
  struct Visit {
    BlockIndex block;
    size_t edges_left;
  };
  ArenaVector<Visit> path{arena};
  const BlockTable<bool> is_on_path = make_table<bool>(arena);
  const auto enter = [&](BlockIndex index) {
    BasicBlock& block = blocks_[index];
    block.is_loop_header |= is_on_path[index];
    if (std::exchange(block.is_reachable, true)) return;
    is_on_path[index] = true;
    path.push_back({index, block.successors.size() + block.handlers.size()});
  };

  const std::span<BlockIndex> order = arena.make_array<BlockIndex>(blocks_.size());
  size_t first = order.size();
  for (enter(kEntryBlock); !path.empty();) {
    Visit& visit = path.back();
    const BasicBlock& block = blocks_[visit.block];
    if (visit.edges_left == 0) {
      is_on_path[visit.block] = false;
      order[--first] = visit.block;
      path.pop_back();
    } else if (const size_t edge = --visit.edges_left; edge < block.successors.size()) {
      // Taking the edges backwards keeps the result close to bytecode order.
      enter(block.successors[edge]);
    } else {
      const BlockIndex handler = block.handlers[edge - block.successors.size()];
      blocks_[handler].is_handler = true;
      enter(handler);
    }
  }
  reverse_postorder_ = order.subspan(first);
  for (uint32_t i = 0; i < reverse_postorder_.size(); ++i) blocks_[reverse_postorder_[i]].order = i;
}

// In verified code every path to a block gives the same depth, and some predecessor comes before
// the block in reverse postorder.
void ControlFlow::find_stack_depths() {
  for (const BlockIndex index : reverse_postorder_) {
    const BasicBlock& block = blocks_[index];
    const uint32_t depth = depth_after(method_, block.start, block.end, block.stack_depth);
    for (const BlockIndex next : block.successors) blocks_[next].stack_depth = depth;
    for (const BlockIndex handler : block.handlers) blocks_[handler].stack_depth = 1;
  }
}

// A `ret` has edges that it never takes, so this follows the return addresses themselves.
void ControlFlow::find_stack_depths_with_subroutines(Arena& arena) {
  const Liveness liveness{arena, *this};
  const SlotFlow slots{arena, *this, liveness};
  size_t kept = 0;
  for (const BlockIndex index : reverse_postorder_) {
    BasicBlock& block = blocks_[index];
    block.is_reachable = slots.first_context(index) != nullptr;
    if (!block.is_reachable) continue;
    block.stack_depth = slots.first_context(index)->stack_depth;
    block.order = static_cast<uint32_t>(kept);
    reverse_postorder_[kept++] = index;
  }
  reverse_postorder_ = reverse_postorder_.first(kept);
}

// Each of SlotFlow's contexts becomes a block.
void ControlFlow::copy_blocks_by_context(Arena& arena) {
  const Liveness liveness{arena, *this};
  SlotFlow slots{arena, *this, liveness};
  if (slots.context_count() > UINT16_MAX) return;
  const BlockTable<BasicBlock> copies{arena.make_array<BasicBlock>(slots.context_count())};
  EdgeList successors{arena, copies.size()};
  EdgeList handlers{arena, copies.size()};
  for (const BlockIndex index : reverse_postorder_) {
    const BasicBlock& block = blocks_[index];
    for (const auto* context = slots.first_context(index); context != nullptr;
         context = context->next) {
      slots.for_each_edge(block, *context, [&](const SlotFlow::Context& to, bool is_exceptional) {
        (is_exceptional ? handlers : successors).add(BlockIndex{to.number});
      });
      copies[BlockIndex{context->number}] = {
          .start = block.start,
          .last = block.last,
          .end = block.end,
          .successors = successors.take(),
          .handlers = handlers.take(),
          .stack_depth = context->stack_depth,
          .return_address_locals =
              locals_with_return_addresses(arena, context->slots.first(method_.code.max_locals))};
    }
  }
  if (has_ambiguous_edges(arena, *this, copies)) return;

  for (BlockIndex index = kEntryBlock; index < copies.end_key(); ++index) {
    for (Bci i = copies[index].start; i < copies[index].end; ++i)
      block_indices_[i] = static_cast<uint16_t>(index);
  }
  blocks_ = copies;
  has_copies_ = true;
  order_blocks(arena);
}

}  // namespace bromo::classfile
