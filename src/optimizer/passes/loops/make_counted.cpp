// Speculations that turn a loop into a counted one, to which the other loop passes apply.
#include "optimizer/passes/loops/preheader.h"

namespace bromo::optimizer {
namespace {

std::optional<CountedLoop> worth_speculating(const Preheader& preheader, CountedLoop::Shape shape) {
  const auto counted = CountedLoop::of(preheader.loop, shape);
  const bool pays = counted && preheader.speculation_for(counted->body) &&
                    preheader.may_speculate(DeoptReason::kLoopLimit);
  return pays ? counted : std::nullopt;
}

// `i != n` is `i < n` if `i` starts no higher than `n`. The iterators of lists test that way.
void order_exit_test(Preheader& preheader) {
  const auto counted = worth_speculating(preheader, CountedLoop::Shape::kUntilEqual);
  if (!counted) return;
  const Test stays{counted->counts_up() ? Condition::kLess : Condition::kGreater, counted->tested,
                   counted->limit};
  const Test starts_before = !Test{stays.condition, stays.right,
                                   emit_first_value(preheader.emitter, preheader.loop, stays.left)};
  if (preheader.is_false(starts_before)) return;
  preheader.guard(starts_before, DeoptReason::kLoopLimit);
  const Block* test_block = counted->test_block();
  preheader.emitter.set_test(test_block->terminator(),
                             test_block->successors[0] == counted->body ? stays : !stays);
  preheader.emitter.known.learn_from_edge(counted->body);
}

// Replaces each `(int) i` by the new int counter, so that predication sees a linear index.
void use_counter_for_casts(const Loop& loop, Node* counter) {
  for (const Block* block : loop.blocks) {
    for (Node* node : block->nodes()) {
      if (node->is(Op::kConvert) && node->type == Type::kInt && node->input(0)->is(Op::kConvert) &&
          node->input(0)->type == Type::kLong && node->input(0)->input(0) == counter) {
        Graph::replace(node, counter);
      }
    }
  }
}

// Counts with an int instead of a long, if both ends fit one.
void narrow_counter(Preheader& preheader) {
  // Leaves room for the last step and a constant offset.
  constexpr int64_t kLargest = INT32_MAX - 4 * CountedLoop::kMaxStride;
  Emitter& emitter = preheader.emitter;
  Graph& graph = emitter.graph;
  const auto counted = worth_speculating(preheader, CountedLoop::Shape::kLong);
  if (!counted || counted->tested != counted->counter) return;
  Node* wide = counted->counter;
  const auto fits = [&](Node* value) {
    return Test{Condition::kBelow, emitter.binary_constant(Op::kAdd, value, kLargest),
                graph.long_constant(2 * kLargest)};
  };
  const Test needed[] = {fits(wide->input(0)), fits(counted->limit)};
  if (preheader.is_false(needed[0]) || preheader.is_false(needed[1])) return;
  for (const Test test : needed) preheader.guard(test, DeoptReason::kLoopLimit);

  Node* first = emitter.convert(Type::kInt, wide->input(0));
  Node* limit = emitter.convert(Type::kInt, counted->limit);
  if (!limit->has(kFloating))
    emitter.known.learn(limit, Facts::range(-kLargest, kLargest), emitter.block());
  Node* counter = Graph::prepend(wide->block, graph.new_node(Op::kPhi, Type::kInt, {first, first}));
  Node* wide_next = wide->input(1);
  Node* next = graph.new_node(Op::kAdd, Type::kInt, {counter, graph.int_constant(counted->stride)});
  counter->inputs[1] = Graph::insert_before(wide_next, next);

  for (Use& operand : counted->test_block()->terminator()->inputs) {
    operand = operand == wide ? counter : limit;
  }
  const auto replace_by_widened = [&](Node* value, Node* narrow, Node* position) {
    Graph::replace(
        value, Graph::insert_before(position, graph.new_node(Op::kConvert, Type::kLong, {narrow})));
  };
  replace_by_widened(wide_next, next, wide_next);
  replace_by_widened(wide, counter, wide->block->first_after_phis());
  use_counter_for_casts(preheader.loop, counter);
}

}  // namespace

void make_counted(Preheader& preheader) {
  if (CountedLoop::of(preheader.loop)) return;
  order_exit_test(preheader);
  narrow_counter(preheader);
}

}  // namespace bromo::optimizer
