// The basic blocks of a method's bytecode.
#pragma once

#include <span>

#include "base/arena.h"
#include "base/indexed_span.h"
#include "classfile/analysis/handler_index.h"
#include "classfile/bytecode_stream.h"

namespace bromo::classfile {

// A position in ControlFlow::blocks.
enum BlockIndex : uint32_t {};
void is_index(BlockIndex);

inline constexpr BlockIndex kEntryBlock{0};

// A value for each block.
template <typename T>
using BlockTable = IndexedSpan<BlockIndex, T>;

// Blocks also start and end with each try range, so the same handlers cover all of a block. Calls
// and other instructions that may throw do not end a block.
struct BasicBlock {
  Bci start{};
  Bci last{};  // The bci of the block's last instruction.
  Bci end{};
  // The normal successors, without repeats or exception edges. A `jsr` leads to its subroutine, and
  // a `ret` to the instruction after every `jsr`.
  std::span<const BlockIndex> successors;
  // The blocks of the handlers that cover this block, in table order and without repeats.
  std::span<const BlockIndex> handlers;

  // The remaining fields are set only in a reachable block. Exception edges count as edges.
  uint32_t stack_depth = 0;  // In slots, at `start`.
  uint32_t order = 0;        // The block's position in ControlFlow::reverse_postorder.
  bool is_reachable = false;
  bool is_handler = false;
  // A back edge leads here from a block that is no earlier in reverse postorder. Every cycle has
  // such a header.
  bool is_loop_header = false;
  // Only in a copy (see CopySubroutines): the locals with the return addresses that tell it from
  // the other copies.
  std::span<const uint16_t> return_address_locals;
};

class ControlFlow {
 public:
  ControlFlow(Arena& arena, const MethodBody& method);

  // A tag: this constructor finds no stack depths, and so only needs code that meets the static
  // constraints.
  struct EdgesOnly {};
  ControlFlow(Arena& arena, const MethodBody& method, EdgesOnly edges_only);

  // A tag: this constructor gives each call of a subroutine its own copy of the subroutine's
  // blocks, so that a `ret` has one successor. The blocks are then in no order, and `index_at`
  // gives any of the copies.
  struct CopySubroutines {};
  ControlFlow(Arena& arena, const MethodBody& method, CopySubroutines copy_subroutines);

  // All blocks, in bytecode order. The first is the entry, and may be a loop header too.
  BlockTable<const BasicBlock> blocks() const { return blocks_; }
  template <typename T>
  BlockTable<T> make_table(Arena& arena) const {
    return BlockTable<T>{arena.make_array<T>(blocks_.size())};
  }
  // The reachable blocks.
  std::span<const BlockIndex> reverse_postorder() const { return reverse_postorder_; }

  // Returns the index of the block that contains `bci`.
  BlockIndex index_at(Bci bci) const { return BlockIndex{block_indices_[bci]}; }
  const BasicBlock& block_at(Bci bci) const { return blocks_[index_at(bci)]; }
  // Returns the successor or handler of `from` that starts at `target`.
  BlockIndex target_of(const BasicBlock& from, Bci target) const;

  BytecodeStream instructions(const BasicBlock& block) const {
    return {method_.code.bytecode, block.start, block.end};
  }
  // Returns the operand stack's depth in slots before the reachable instruction at `bci`.
  uint32_t stack_depth_at(Bci bci) const;

  const MethodBody& method() const { return method_; }
  const HandlerIndex& handlers() const { return handlers_; }
  bool has_subroutines() const { return !return_sites_.empty(); }
  // Whether each `ret` has the edges of all calls. With CopySubroutines, only if there would be too
  // many copies, or a block would lead to two copies of another.
  bool has_shared_subroutines() const { return has_subroutines() && !has_copies_; }
  bool has_monitors() const { return has_monitors_; }

 private:
  void find_blocks(Arena& arena);
  void link_successors(Arena& arena);
  void link_handlers(Arena& arena);
  void order_blocks(Arena& arena);
  void find_stack_depths();
  void find_stack_depths_with_subroutines(Arena& arena);
  void copy_blocks_by_context(Arena& arena);

  MethodBody method_;
  HandlerIndex handlers_;
  BlockTable<BasicBlock> blocks_;
  std::span<uint16_t> block_indices_;
  std::span<BlockIndex> reverse_postorder_;
  ArenaVector<Bci> return_sites_;
  bool has_monitors_ = false;
  bool has_copies_ = false;
};

}  // namespace bromo::classfile
