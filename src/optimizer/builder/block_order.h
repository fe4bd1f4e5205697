// Takes one activation through its blocks of bytecode, each once and in reverse postorder, and
// makes the phis where control meets.
#pragma once

#include "optimizer/builder/abstract_frame.h"
#include "optimizer/builder/activation_profile.h"

namespace bromo::optimizer {

class BlockOrder : Immovable {
 public:
  using ParseBlock = FunctionRef<void(BlockIndex)>;

  // Control is at the activation's entry.
  BlockOrder(Compilation& compilation, MethodAnalysis& analysis, ActivationProfile& profile,
             AbstractFrame& frame);

  // Calls `parse_block` for each block that control reaches from `start`, with control and the
  // frame at the block's beginning. `parse_block` leaves control nowhere.
  void run(BlockIndex start, ParseBlock parse_block);
  // Sends control to the block at `target`, with the frame's locals and locks, and leaves it
  // nowhere.
  void go_to(Bci target, std::span<const Use> stack);
  void go_to(Bci target) { go_to(target, frame_.stack()); }
  // Whether a branch of the current block is its loop's own test, at the top or at the bottom.
  bool is_loop_test(Bci leaving, Bci staying) const;

 private:
  // Control on its way to a block.
  struct Edge {
    Edge* next;
    Block* from;
    std::span<Use> values;          // See AbstractFrame::save.
    const BytecodeLoop* left_loop;  // The outermost that the edge leaves, or null.
  };
  // How often control enters a loop, and how often the edges seen so far leave it.
  struct LoopFlow {
    float entries;
    float exits;
  };
  // A loop whose back edges are still to come.
  struct OpenLoop {
    OpenLoop* next;
    BlockIndex index;
    Block* header;
    Node* entry;
    std::span<Use> phis;  // In the order of an edge's values; null where the loop changes nothing.
    Edge* const* back_edges;
  };
  // One instance of the method's blocks. A graph's loop has one entry, so control that enters a
  // loop elsewhere than at its header parses the loop's bytecode again, in a region of its own,
  // until it leaves the loop or reaches the header.
  struct Region {
    Region* outer;
    const BytecodeLoop* loop;  // Null for the whole method.
    BlockTable<Edge*> waiting_edges;
    BlockTable<Region*> side_entries;  // By loop header. Empty if there are none.
  };

  BlockIndex index_of(Bci target) const;
  void add_edge(BlockIndex index, std::span<const Use> stack);
  Region* new_region(Region* outer, const BytecodeLoop* loop);
  Region* region_inside(Region* region, const BytecodeLoop* from, const BytecodeLoop* to,
                        BlockIndex target);
  void run_region(Region& region, ParseBlock parse_block);
  const BytecodeLoop* leave_loops(const BytecodeLoop* to, float frequency);
  void balance_exits(const Edge* edges);
  void merge(BlockIndex index, const Edge* edges);
  FrameState* state_at_header(BlockIndex index) const;
  void open_loop(BlockIndex index, Edge* const* back_edges);
  Class* expected_vector_class(BlockIndex header, Node* value);
  void keep_vector_class(const OpenLoop& loop, Node* phi, Node* next, FrameState* state);
  void close_loop(const OpenLoop& loop);

  Compilation& compilation_;
  Graph& graph_;
  FlowBuilder& ir_;
  MethodAnalysis& analysis_;
  ActivationProfile& profile_;
  AbstractFrame& frame_;
  // What one execution in the method's profile adds to a block's frequency.
  float frequency_per_count_;
  BlockTable<LoopFlow> loop_flows_;  // By header. Empty until a loop has been entered.

  Region* region_ = nullptr;
  BlockIndex current_block_{};
  const BytecodeLoop* current_loop_ = nullptr;  // The innermost around the block being parsed.
  OpenLoop* open_loops_ = nullptr;
};

}  // namespace bromo::optimizer
