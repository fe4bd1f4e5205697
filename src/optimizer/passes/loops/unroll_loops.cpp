// Loop unrolling: runs a small counted loop several iterations at a time, with one test of the
// counter and one poll for all. Each copy keeps its own branches and further exits. The original
// loop runs the iterations that remain.
#include <algorithm>
#include <bit>

#include "optimizer/passes/duplicator.h"
#include "optimizer/passes/loops/main_loop.h"
#include "optimizer/passes/loops/straight_loop.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

// The most nodes that all copies together may have. In a longer iteration the test and the poll
// hardly count.
constexpr size_t kMaxStraightNodes = 64;
constexpr size_t kMaxBranchingNodes = 96;
constexpr size_t kMaxCopies = 4;
// How often the main loop has to run for each entry of the loop.
constexpr float kMinBatches = 4;
// In runs of the header for each entry of the method. A colder loop is not worth the code.
constexpr float kMinFrequency = 8;

struct Plan {
  CountedLoop counted;
  bool is_straight;
  int32_t copies;
  MainLoop main;
};

// A later copy of an array access, which can use the first copy's index and a displacement. Both
// indices are in bounds, so the distance between them has not wrapped.
struct SharedIndex {
  Node* access;
  const Node* first_copy;
  int32_t displacement;
};

// Whether the node takes so long that the loop around it gains nothing from unrolling.
bool is_costly(const Node& node) {
  return (node.is_safepoint() && !node.is(Op::kPoll)) || node.is(Op::kBox) ||
         node.is(Op::kCallLeaf) || node.effects().writes == Location::kAny;
}

// Blocks that seldom run do not count.
bool has_quick_iterations(const Loop& loop) {
  for (const Block* block : loop.blocks) {
    if (8 * block->frequency < loop.header()->frequency) continue;
    for (const Node* node : block->nodes()) {
      if (is_costly(*node)) return false;
    }
  }
  return true;
}

// How many iterations are worth running at a time, if there is room for `room` copies.
int32_t copies_for(const Loop& loop, size_t room) {
  const auto most = static_cast<size_t>(average_trips(loop) / kMinBatches);
  return static_cast<int32_t>(
      std::bit_floor(std::clamp<size_t>(std::min(room, most), 1, kMaxCopies)));
}

// By how many bytes an array access moves in each iteration, if that is a small constant.
std::optional<int32_t> bytes_per_iteration(const Loop& loop, const Node& node) {
  constexpr int32_t kMaxStep = 1024;
  if (!node.has(kAccesses) || !is_elements(node.access.location)) return std::nullopt;
  const std::optional<int32_t> step = constant_step(loop, node.input(1));
  if (!step || *step > kMaxStep || *step < -kMaxStep) return std::nullopt;
  return *step * (1 << node.access.scale);
}

// The loop is straight, so the first copy of each access dominates the others.
void find_shared_indices(const Loop& loop, const Duplicator::Iterations& iterations,
                         ArenaVector<SharedIndex>& shared) {
  for (size_t i = 1; i < iterations.copies.size(); ++i) {
    for (size_t block = 0; block < loop.blocks.size(); ++block) {
      const Node* original = loop.blocks[block]->first;
      const Node* first_copy = iterations.copies[0][block]->first;
      Node* copy = iterations.copies[i][block]->first;
      for (; !original->is(Op::kPoll) && !original->has(kTerminator);
           original = original->next, first_copy = first_copy->next, copy = copy->next) {
        if (const auto bytes = bytes_per_iteration(loop, *original))
          shared.push_back({copy, first_copy, static_cast<int32_t>(i) * *bytes});
      }
    }
  }
}

void unroll(Graph& graph, Duplicator& duplicator, const Plan& plan,
            ArenaVector<SharedIndex>& shared) {
  const CountedLoop& counted = plan.counted;
  const Loop& loop = *counted.loop;
  const size_t test_position = counted.test_block()->order - loop.header()->order;
  const bool stays_if_true = counted.test_block()->successors[0] == counted.body;

  Graph::append(plan.main.body, graph.new_node(Op::kJump, Type::kVoid));
  const Duplicator::Iterations iterations =
      duplicator.copy_iterations(loop, plan.main.body, plan.copies, Duplicator::LastPoll::kKeep);
  Graph::add_edge(iterations.end, plan.main.header);
  for (const std::span<Block*> copy : iterations.copies)
    graph.settle_test(copy[test_position]->terminator(), stays_if_true);
  if (plan.is_straight) find_shared_indices(loop, iterations, shared);

  // The remainder loop then ends within one batch.
  if (!counted.is_known_not_to_wrap(counted.limit->facts)) return;
  for (Node* node : loop.latch()->nodes()) {
    if (node->is(Op::kPoll)) Graph::remove(node);
  }
}

// Makes all the main loops before any block is copied, as copies have no dominators.
ArenaVector<Plan> plan_main_loops(Graph& graph) {
  ArenaVector<Plan> plans{graph.arena};
  std::optional<Emitter> emitter;
  for (const Loop* loop : graph.loops()) {
    if (!loop->is_innermost || loop->header()->is_unrolled ||
        loop->header()->frequency < kMinFrequency)
      continue;
    const auto counted = CountedLoop::of(*loop);
    if (!counted || !has_quick_iterations(*loop)) continue;
    const auto straight = StraightLoop::of(graph.arena, *counted);
    const int32_t copies = copies_for(*loop, straight ? kMaxStraightNodes / straight->body.size()
                                                      : kMaxBranchingNodes / size_of(loop->blocks));
    if (copies == 1) continue;
    if (!emitter) emitter.emplace(graph);
    emitter->move_before(loop->preheader()->terminator());
    plans.push_back({*counted, straight.has_value(), copies, MainLoop{*emitter, *counted, copies}});
  }
  return plans;
}

}  // namespace

bool unroll_loops(Graph& graph) {
  const ArenaVector<Plan> plans = plan_main_loops(graph);
  if (plans.empty()) return false;
  Duplicator duplicator{graph};
  ArenaVector<SharedIndex> shared{graph.arena};
  for (const Plan& plan : plans) unroll(graph, duplicator, plan, shared);
  duplicator.finish();
  // Only now does each copy have inputs of its own.
  for (const auto& [access, first_copy, displacement] : shared) {
    access->inputs[1] = first_copy->input(1);
    access->access.offset += displacement;
  }
  return true;
}

}  // namespace bromo::optimizer
