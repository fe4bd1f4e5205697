// Loop-invariant code motion and loop predication, innermost loop first, so that a guard which
// leaves an inner loop may leave the outer one too. The pass also finds the range of each counter.
//
// Invariant: a node moves only to where the checks before it make it safe. A load moves only if
// nothing in the loop may change what it reads, or only one store to the very same place.
#include <algorithm>

#include "optimizer/passes/loops/loop_writes.h"
#include "optimizer/passes/loops/preheader.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

bool comes_before(const Node* first, const Node* second) {
  if (first->block != second->block) return first->block->dominates(second->block);
  while (first != nullptr && first != second) first = first->next;
  return first != nullptr;
}

// The store whose value from the iteration before is all that the load can read, or null.
const Node* store_that_feeds(const Loop& loop, const LoopWrites& writes, const Node* load) {
  const Node* store = writes.only_writer(*load);
  const bool is_same_place = store != nullptr && store->is(Op::kStore) &&
                             store->access == load->access && store->input(0) == load->input(0) &&
                             store->input(1) == load->input(1);
  return is_same_place && load->access.is_plain() &&
                 size_in_bytes(load->access.kind) >= sizeof(int32_t) &&
                 store->block->loop == &loop && store->block->dominates(loop.latch()) &&
                 comes_before(load, store)
             ? store
             : nullptr;
}

// Replaces the load by a phi of the stored values. The store stays, so memory is always up to date.
void carry_in_phi(Preheader& preheader, Node* load, const Node* store) {
  Graph& graph = preheader.emitter.graph;
  Node* first = preheader.emitter.emit(graph.clone(*load));
  Node* phi = graph.new_node(Op::kPhi, load->type, {first, store->input(2)});
  phi->facts = load->facts;
  Graph::replace(load, Graph::prepend(preheader.loop.header(), phi));
}

void hoist_value(Emitter& emitter, Node* node) {
  Graph::remove(node);
  Node* value = emitter.emit(node);
  if (value != node) Graph::replace(node, value);
}

// Returns whether the node has left the loop.
bool try_to_hoist(Preheader& preheader, const LoopWrites& writes, Node* node, Typing typing) {
  const auto varies = [&](const Use& input) { return preheader.loop.contains(input.get()); };
  const bool is_movable =
      node->has(kPure | kRepeatable) || node->is(Op::kGuard) || node->is(Op::kLoad);
  if (!is_movable || !preheader.is_colder_than(node->block) ||
      std::ranges::any_of(node->inputs, varies))
    return false;
  if (node->is(Op::kGuard)) {
    const std::optional<DeoptReason> reason = preheader.speculation_for(node->block);
    if (!reason || preheader.is_false(Test::of(*node))) return false;
    preheader.guard(Test::of(*node), *reason);
    Graph::remove(node);
    return true;
  }
  const bool is_changed = node->is(Op::kLoad) && writes.may_change(*node);
  const Node* store = is_changed ? store_that_feeds(preheader.loop, writes, node) : nullptr;
  if ((is_changed && store == nullptr) ||
      !preheader.emitter.known.is_safe_at(*node, preheader.loop.preheader(), typing)) {
    return false;
  }
  is_changed ? carry_in_phi(preheader, node, store) : hoist_value(preheader.emitter, node);
  return true;
}

bool may_tell_class_of_invariant(const Loop& loop, const Node& node) {
  if (!node.has(kTests) || node.input(0)->type != Type::kRef || node.input(1)->is_null())
    return false;
  return !loop.contains(node.input(0)) ||
         (!is_class_test(node.condition) && !loop.contains(node.input(1)));
}

// Up to the loop's first test of an invariant's class, the verifier's types for invariants hold in
// the preheader too.
void hoist_invariants(Preheader& preheader) {
  const LoopWrites writes{preheader.emitter.graph.arena, preheader.loop};
  Typing typing = Typing::kVerified;
  for (const Block* block : preheader.loop.blocks) {
    for (Node* node : block->nodes()) {
      if (!try_to_hoist(preheader, writes, node, typing) &&
          may_tell_class_of_invariant(preheader.loop, *node)) {
        typing = Typing::kByFacts;
      }
    }
  }
}

// A phi that only ever steps one way, and is known not to wrap when it does, never passes its first
// value.
void bound_steady_phis(Emitter& emitter, const Loop& loop) {
  for (Node* phi : loop.header()->phis()) {
    const std::optional<int32_t> step = constant_step(loop, phi);
    if (!step) continue;
    const Facts first = emitter.facts_of(phi->input(0));
    const Facts last = emitter.known.facts_at(phi, loop.latch());
    if (*step > 0 && last.max + *step <= INT32_MAX)
      phi->facts.min = std::max(phi->facts.min, first.min);
    if (*step < 0 && last.min + *step >= INT32_MIN)
      phi->facts.max = std::min(phi->facts.max, first.max);
  }
}

// A counter that cannot wrap lies between its first value and the first to fail the test.
void bound_counter(Emitter& emitter, const CountedLoop& counted) {
  const Facts first = emitter.facts_of(counted.counter->input(0));
  const Facts limit = emitter.facts_of(counted.limit);
  const bool first_step_fits =
      first.max + counted.stride <= INT32_MAX && first.min + counted.stride >= INT32_MIN;
  const bool tests_counter = counted.tested == counted.counter ||
                             (counted.tested == counted.counter->input(1) && first_step_fits);
  if (!tests_counter || !counted.is_known_not_to_wrap(limit)) return;
  const int64_t overshoot = counted.stride - (counted.is_inclusive ? 0 : counted.direction());
  const Facts range = counted.counts_up()
                          ? Facts::range(first.min, std::max(first.max, limit.max + overshoot))
                          : Facts::range(std::min(first.min, limit.min + overshoot), first.max);
  counted.counter->facts = counted.counter->facts.intersected(range);
}

}  // namespace

bool hoist_from_loops(Graph& graph) {
  if (graph.loops().empty()) return false;
  Emitter emitter{graph};
  emitter.known.learn_all();
  // Outer counters first, as inner loops start from them.
  for (const Loop* loop : graph.loops()) {
    emitter.move_to_end(loop->preheader());
    bound_steady_phis(emitter, *loop);
    if (const auto counted = CountedLoop::of(*loop)) bound_counter(emitter, *counted);
  }
  for (size_t i = graph.loops().size(); i-- > 0;) {
    Preheader preheader{emitter, *graph.loops()[i]};
    hoist_invariants(preheader);
    make_counted(preheader);
    if (const auto counted = CountedLoop::of(preheader.loop)) {
      predicate_checks(preheader, *counted);
      bound_counter(emitter, *counted);
    }
  }
  return true;  // The counters' ranges settle more checks.
}

}  // namespace bromo::optimizer
