// Runs a small counted loop that has branches or further exits several iterations at a time, with
// one test of the counter and one poll for all. The original loop finishes what is left.
#include <algorithm>

#include "optimizer/passes/duplicator.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/straight_loop.h"

namespace bromo::optimizer {
namespace {

// In a longer iteration the test and the poll hardly count.
constexpr size_t kMaxUnrolledNodes = 96;

bool has_branches(const CountedLoop& counted) {
  return std::ranges::any_of(counted.loop->blocks, [&](const Block* block) {
    return block->successors.size() > 1 && block != counted.exit->predecessors[0];
  });
}

// An iteration that usually calls or allocates takes long anyway.
bool is_quick(const Loop& loop) {
  for (const Block* block : loop.blocks) {
    if (8 * block->frequency < loop.header()->frequency) continue;
    for (const Node* node : block->nodes()) {
      if (is_costly(*node) || node->is(Op::kCallLeaf)) return false;
    }
  }
  return true;
}

// What has to be known before the first loop is copied, as new blocks have no dominators.
struct Plan {
  CountedLoop counted;
  int32_t copies;
  float batches;
  Node* limit;
};

// What led into the loop now leads to `header`, which gets a new edge into it. Returns the block on
// that edge. The loop's phis stand for their own first inputs, until the duplicator repairs them.
Block* enter_through(Block& header, const Loop& loop, Duplicator& duplicator, Graph& graph) {
  Block* before = loop.preheader();
  Block* entrance = duplicator.new_block();
  before->successors[0] = &header;
  header.predecessors.push_back(before);
  Graph::add_edge(&header, entrance);
  Graph::append(entrance, graph.new_node(Op::kJump, Type::kVoid));
  entrance->successors.push_back(loop.header());
  loop.header()->predecessors[0] = entrance;
  for (Node* phi : loop.header()->phis()) phi->inputs[0] = phi;
  return entrance;
}

// The copies form a chain in front of the loop, which a new header then closes into a loop itself.
void unroll(Emitter& emitter, Duplicator& duplicator, const Plan& plan) {
  const auto& [counted, copies, batches, limit] = plan;
  Graph& graph = emitter.graph;
  const Loop& loop = *counted.loop;
  Block* original = loop.header();
  const size_t test_position = counted.exit->predecessors[0]->order - original->order;
  const bool stays_if_true = counted.exit->predecessors[0]->successors[0] == counted.body;
  Node* zero = graph.int_constant(0);

  Block* header = duplicator.copy_phis(*original);
  Block* body = enter_through(*header, loop, duplicator, graph);

  for (int32_t i = 1; i <= copies; ++i) {
    Node* test = duplicator.peel(loop, i == copies)[test_position]->terminator();
    emitter.set_test(test, {stays_if_true ? Condition::kEqual : Condition::kNotEqual, zero, zero});
  }

  Block* after = enter_through(*header, loop, duplicator, graph);

  Node* tested = counted.tested == counted.counter
                     ? counted.counter
                     : Graph::append(header, graph.clone(*counted.tested));
  Graph::append(header, graph.new_node(Op::kBranch, Type::kVoid, {tested, limit}))->condition =
      counted.counts_up() ? Condition::kLess : Condition::kGreater;
  body->probability = batches / (batches + 1);
  after->probability = 1 - body->probability;
  expect_leftovers(counted, copies);
}

}  // namespace

void unroll_branching_loops(Graph& graph) {
  ArenaVector<Plan> plans{graph.arena};
  std::optional<Emitter> emitter;
  for (const Loop* loop : graph.loops()) {
    const auto counted = loop->is_innermost ? CountedLoop::of(*loop) : std::nullopt;
    if (!counted || !has_branches(*counted) || !is_quick(*loop)) continue;
    const int32_t copies = copies_for(*loop, kMaxUnrolledNodes / size_of(loop->blocks));
    if (copies == 1) continue;
    if (!emitter) emitter.emplace(graph);
    emitter->move_before(loop->preheader()->terminator());
    Node* limit =
        batch_limit(*emitter, *counted, counted->stop(*emitter), copies, graph.int_constant(0));
    plans.push_back({*counted, copies, average_trips(*loop) / static_cast<float>(copies), limit});
  }
  if (!emitter) return;
  Duplicator duplicator{graph};
  for (const Plan& plan : plans) unroll(*emitter, duplicator, plan);
  duplicator.finish();
  clean_up(graph);
}

}  // namespace bromo::optimizer
