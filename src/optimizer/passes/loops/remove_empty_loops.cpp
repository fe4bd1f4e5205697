// Removes a counted loop that has no effect, if every value that is needed after it changes
// linearly. The loop's phis take their values at the last test, so only the way from the header to
// the exit is left.
#include "optimizer/passes/live_nodes.h"
#include "optimizer/passes/loops/preheader.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

// Each attempt costs a walk over the graph.
constexpr int kMaxAttempts = 16;

bool only_marks_a_place(const Node& node) { return node.is(Op::kPoll) || node.is(Op::kCheckpoint); }

bool only_computes(const Node& node) {
  return node.is(Op::kJump) || node.is(Op::kBranch) || only_marks_a_place(node) ||
         (node.is_removable() && !node.has(kHasState));
}

bool is_empty(const CountedLoop& counted) {
  for (const Block* block : counted.loop->blocks) {
    for (const Block* next : block->successors) {
      if (next != counted.exit && !counted.loop->contains(next)) return false;
    }
    for (const Node* node : block->nodes()) {
      if (!only_computes(*node)) return false;
    }
  }
  return true;
}

bool needs_only_linear_phis(Graph& graph, const Loop& loop) {
  NodeMap<bool> is_needed = find_live_nodes(
      graph, [&](const Node& node) { return !only_marks_a_place(node) || !loop.contains(&node); });
  for (const Node* phi : loop.header()->phis()) {
    if (is_needed[phi] && (!is_integral(phi->type) || increment_of(loop, phi) == nullptr))
      return false;
  }
  return true;
}

bool ensure_no_wrap(Preheader& preheader, const CountedLoop& counted) {
  if (counted.is_known_not_to_wrap(counted.limit->facts)) return true;
  const Test test = counted.cannot_wrap(preheader.emitter);
  if (!preheader.may_speculate(DeoptReason::kLoopLimit) || preheader.is_false(test)) return false;
  preheader.guard(test, DeoptReason::kLoopLimit);
  return true;
}

// How often the test lets the loop go on, as a kLong.
Node* emit_trips(Emitter& emitter, const CountedLoop& counted) {
  Node* first =
      emitter.convert(Type::kLong, emit_first_value(emitter, *counted.loop, counted.tested));
  Node* stop = counted.stop(emitter);
  Node* distance = counted.counts_up() ? emitter.binary(Op::kSub, stop, first)
                                       : emitter.binary(Op::kSub, first, stop);
  const int64_t step = std::abs(counted.stride);
  Node* rounded_up =
      emitter.binary_constant(Op::kAdd, emitter.binary_constant(Op::kMax, distance, 0), step - 1);
  return emitter.binary_constant(Op::kDiv, rounded_up, step);
}

void skip_to_last_test(Emitter& emitter, const CountedLoop& counted) {
  const Loop& loop = *counted.loop;
  Node* trips = emit_trips(emitter, counted);
  ArenaVector<std::pair<Node*, Node*>> last_values{emitter.graph.arena};
  for (Node* phi : loop.header()->phis()) {
    Node* last = phi->input(0);  // Any value will do for a phi that nothing needs.
    if (Node* step = is_integral(phi->type) ? increment_of(loop, phi) : nullptr) {
      last = emitter.binary(Op::kAdd, last,
                            emitter.binary(Op::kMul, emitter.convert(phi->type, trips), step));
    }
    last_values.emplace_back(phi, last);
  }
  for (const auto& [phi, last] : last_values) Graph::replace(phi, last);
  for (const Block* block : loop.blocks) {
    for (Node* node : block->nodes()) {
      if (only_marks_a_place(*node)) Graph::remove(node);
    }
  }
  if (Node* entry = entry_of(loop)) Graph::remove(entry);
  emitter.graph.keep_only_successor(counted.test_block(), counted.exit);
}

}  // namespace

bool remove_empty_loops(Graph& graph) {
  int attempts = 0;
  bool has_removed = false;
  for (const Loop* loop : graph.loops()) {
    const auto counted = loop->is_innermost ? CountedLoop::of(*loop) : std::nullopt;
    if (!counted || !is_empty(*counted)) continue;
    if (++attempts > kMaxAttempts) break;
    if (!needs_only_linear_phis(graph, *loop)) continue;
    Emitter emitter{graph};
    Preheader preheader{emitter, *loop};
    if (!ensure_no_wrap(preheader, *counted)) continue;
    skip_to_last_test(emitter, *counted);
    has_removed = true;
  }
  if (has_removed) graph.analyze();
  return has_removed;
}

}  // namespace bromo::optimizer
