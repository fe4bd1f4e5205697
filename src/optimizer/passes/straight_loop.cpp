// Recognising straight loops, and building loops in front of them.
#include "optimizer/passes/straight_loop.h"

#include <algorithm>
#include <bit>

namespace bromo::optimizer {
namespace {

std::optional<StraightLoop> as_straight(Graph& graph, const Loop& loop) {
  const auto counted = loop.is_innermost ? CountedLoop::of(loop) : std::nullopt;
  if (!counted) return std::nullopt;
  auto& phis = *graph.arena.make<ArenaVector<Node*>>(graph.arena);
  auto& body = *graph.arena.make<ArenaVector<Node*>>(graph.arena);
  Node* poll = nullptr;
  for (const Block* block : loop.blocks) {
    if (block->successors.size() != 1 && block != counted->exit->predecessors[0])
      return std::nullopt;
    for (Node* node : block->nodes()) {
      if (node->is(Op::kCall) || node->is(Op::kCallRuntime) || node->is(Op::kCallLeaf) ||
          node->is(Op::kVectorLoop)) {
        return std::nullopt;
      }
      if (node->is(Op::kPoll)) {
        poll = node;
      } else if (!node->has(kTerminator)) {
        (node->is(Op::kPhi) ? phis : body).push_back(node);
      }
    }
  }
  // A copy's poll goes at its end, where the state must still be true.
  if (poll != nullptr && poll != loop.latch()->terminator()->previous) return std::nullopt;
  return StraightLoop{*counted, phis, body, poll};
}

}  // namespace

ArenaVector<StraightLoop> StraightLoop::all(Graph& graph) {
  ArenaVector<StraightLoop> found{graph.arena};
  for (const Loop* loop : graph.loops()) {
    if (const auto straight = as_straight(graph, *loop)) found.push_back(*straight);
  }
  return found;
}

Node* IterationCopy::copy(const Node& original) {
  Node* node = graph_.clone(original);
  for (Use& input : node->inputs) input = (*this)[input];
  if (node->state != nullptr)
    node->state = graph_.substituted(*node->state, [&](Node* value) { return (*this)[value]; });
  return node;
}

void IterationCopy::advance_phis() {
  const std::span<Node*> next = graph_.arena.make_array<Node*>(straight_.phis.size());
  for (size_t i = 0; i < next.size(); ++i) next[i] = (*this)[straight_.phis[i]->input(1)];
  for (size_t i = 0; i < next.size(); ++i) set(straight_.phis[i], next[i]);
}

bool is_costly(const Node& node) {
  return (node.is_safepoint() && !node.is(Op::kPoll)) || node.is(Op::kBox) ||
         node.effects().writes == Location::kAny;
}

int32_t copies_for(const Loop& loop, size_t room) {
  constexpr size_t kMaxCopies = 4;
  constexpr float kMinBatches = 4;
  // For each entry of the method. Colder loops are not worth the code.
  constexpr float kMinFrequency = 8;
  if (loop.header()->frequency < kMinFrequency) return 1;
  const auto most = static_cast<size_t>(average_trips(loop) / kMinBatches);
  return static_cast<int32_t>(
      std::bit_floor(std::clamp<size_t>(std::min(room, most), 1, kMaxCopies)));
}

void expect_leftovers(const CountedLoop& counted, int32_t batch) {
  // Few enough that the loop does not look worth unrolling.
  constexpr float kMaxExpectedLeftovers = 4;
  const float leftovers = std::min(static_cast<float>(batch) / 2, kMaxExpectedLeftovers);
  counted.body->probability = leftovers / (leftovers + 1);
  counted.exit->probability = 1 - counted.body->probability;
}

Node* batch_limit(Emitter& emitter, const CountedLoop& counted, Node* stop, int32_t batch,
                  Node* is_barred) {
  const int32_t never = counted.counts_up() ? INT32_MIN : INT32_MAX;
  Node* limit = emitter.binary_constant(Op::kAdd, stop, -int64_t{batch - 1} * counted.stride);
  limit = emitter.convert(
      Type::kInt, emitter.binary_constant(counted.counts_up() ? Op::kMax : Op::kMin, limit, never));
  Graph& graph = emitter.graph;
  return emitter.select({Condition::kEqual, is_barred, graph.int_constant(0)}, limit,
                        graph.int_constant(never));
}

namespace {

// Blocks get their dominators at once, for the emitter, and an order that is outside any straight
// loop.
Block* add_successor(Graph& graph, Block* from, float probability) {
  Block* block = graph.new_block();
  block->probability = probability;
  block->order = from->order;
  Graph::add_edge(from, block);
  block->set_dominator(from);
  return block;
}

}  // namespace

LeadingLoop::LeadingLoop(Emitter& emitter, const StraightLoop& straight, int32_t batch,
                         Node* is_barred)
    : iteration{emitter.graph, straight},
      stop{straight.counted.stop(emitter)},
      emitter_{emitter},
      straight_{straight} {
  Graph& graph = emitter.graph;
  const CountedLoop& counted = straight.counted;
  Node* limit = batch_limit(emitter, counted, stop, batch, is_barred);
  const float batches = average_trips(straight.loop()) / static_cast<float>(batch);
  expect_leftovers(counted, batch);

  Block* before = straight.loop().preheader();
  Block* after = graph.split_before(before->terminator());
  Graph::append(before, graph.new_node(Op::kJump, Type::kVoid));
  header_ = add_successor(graph, before, 1);
  for (Node* phi : straight.phis) {
    phi->inputs[0] = Graph::append(header_, graph.clone(*phi));
    iteration.set(phi, phi->input(0));
  }
  tested = counted.tested == counted.counter
               ? iteration[counted.counter]
               : Graph::append(header_, iteration.copy(*counted.tested));
  Graph::append(header_, graph.new_node(Op::kBranch, Type::kVoid, {tested, limit}))->condition =
      counted.counts_up() ? Condition::kLess : Condition::kGreater;
  Block* body = add_successor(graph, header_, batches / (batches + 1));
  Graph::add_edge(header_, after);
  after->set_dominator(header_);
  after->order = before->order;
  after->probability = 1 - body->probability;
  emitter.move_to_end(body);
}

void LeadingLoop::go_on_if(Test test) {
  Graph& graph = emitter_.graph;
  Use& limit = header_->terminator()->inputs[1];
  Node* never = graph.int_constant(straight_.counted.counts_up() ? INT32_MIN : INT32_MAX);
  limit = Graph::prepend(
      header_, graph.new_node(Op::kPhi, Type::kInt, {limit, emitter_.select(test, limit, never)}));
}

void LeadingLoop::finish() {
  if (straight_.poll != nullptr) emitter_.insert(iteration.copy(*straight_.poll));
  iteration.advance_phis();
  for (Node* phi : straight_.phis) phi->input(0)->inputs[1] = iteration[phi];
  emitter_.graph.jump(emitter_.block(), header_);
}

}  // namespace bromo::optimizer
