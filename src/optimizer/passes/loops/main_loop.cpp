#include "optimizer/passes/loops/main_loop.h"

#include <algorithm>

namespace bromo::optimizer {
namespace {

// Few enough that a remainder loop does not look worth unrolling.
constexpr float kMaxRemainderTrips = 4;

void set_trips(Block* body, Block* exit, float trips) {
  body->probability = trips / (trips + 1);
  exit->probability = 1 - body->probability;
}

}  // namespace

// The block takes the order of `from`, which lies outside every innermost loop.
Block* link_successor(Block* from, Block* block) {
  Graph::add_edge(from, block);
  block->order = from->order;
  block->set_dominator(from);
  return block;
}

void set_remainder_trips(const CountedLoop& counted, int32_t batch) {
  set_trips(counted.body, counted.exit,
            std::min(static_cast<float>(batch) / 2, kMaxRemainderTrips));
}

MainLoop::MainLoop(Emitter& emitter, const CountedLoop& counted, int32_t batch) {
  Graph& graph = emitter.graph;
  const Loop& original = *counted.loop;
  // While the tested value is on the near side of the limit, a whole batch fits.
  Node* limit = emitter.binary_constant(Op::kAdd, counted.stop(emitter),
                                        -int64_t{batch - 1} * counted.stride);
  limit = emitter.binary_constant(counted.counts_up() ? Op::kMax : Op::kMin, limit,
                                  counted.counts_up() ? INT32_MIN : INT32_MAX);
  limit = emitter.convert(Type::kInt, limit);
  const float batches = average_trips(original) / static_cast<float>(batch);

  Block* before = original.preheader();
  Block* after = graph.split_before(before->terminator());
  Graph::append(before, graph.new_node(Op::kJump, Type::kVoid));
  header = link_successor(before, graph.new_block());
  // The duplicator has to see that this is a loop header.
  header->loop = graph.arena.make<Loop>(graph.arena.make_array<Block*>(1, header));
  for (Node* phi : original.header()->phis())
    phi->inputs[0] = Graph::append(header, graph.clone(*phi));
  emitter.move_to_end(header);
  Node* tested = emit_first_value(emitter, original, counted.tested);
  Graph::append(header, graph.new_node(Op::kBranch, Type::kVoid, {tested, limit}))->condition =
      counted.counts_up() ? Condition::kLess : Condition::kGreater;

  body = link_successor(header, graph.new_block());
  set_trips(body, link_successor(header, after), batches);
  set_remainder_trips(counted, batch);
}

}  // namespace bromo::optimizer
