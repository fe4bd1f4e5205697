// Loop predication: replaces the range checks of a linear value by checks, before the loop, of its
// first and last values.
//
// Invariant: the last value is computed in 64 bits. If both ends lie in a range of ints, so do all
// values between them, and the loop's wrapping arithmetic gives the same values.
#include <algorithm>
#include <bit>

#include "optimizer/passes/loops/preheader.h"

namespace bromo::optimizer {
namespace {

// The values for which a guard passes lie strictly between these kLongs.
struct Bounds {
  Node* below;
  Node* above;
};

class Predicator {
 public:
  Predicator(Preheader& preheader, const CountedLoop& counted)
      : preheader_{preheader},
        emitter_{preheader.emitter},
        counted_{counted},
        loop_{preheader.loop} {}

  void run() {
    if (!counted_.is_known_not_to_wrap(emitter_.facts_of(counted_.limit)) &&
        !preheader_.may_speculate(DeoptReason::kLoopLimit)) {
      return;
    }
    for (const Block* block : loop_.blocks) {
      const std::optional<DeoptReason> reason = preheader_.speculation_for(block);
      if (!reason) continue;
      for (Node* node : block->nodes()) {
        if (node->is(Op::kGuard) && predicate(*node, *reason)) Graph::remove(node);
      }
    }
  }

 private:
  Node* widened(Node* value) { return emitter_.convert(Type::kLong, value); }
  Node* plus(Node* value, int64_t amount) {
    return emitter_.binary_constant(Op::kAdd, value, amount);
  }

  std::optional<Bounds> bounds_of(Test test) {
    Graph& graph = emitter_.graph;
    Node* lowest = graph.long_constant(int64_t{INT32_MIN} - 1);
    Node* highest = graph.long_constant(int64_t{INT32_MAX} + 1);
    const bool is_natural = emitter_.facts_of(test.right).min >= 0;
    const auto limit = [&](int64_t offset) { return plus(widened(test.right), offset); };
    switch (test.condition) {
      case Condition::kLess: return Bounds{lowest, limit(0)};
      case Condition::kLessEqual: return Bounds{lowest, limit(1)};
      case Condition::kGreater: return Bounds{limit(0), highest};
      case Condition::kGreaterEqual: return Bounds{limit(-1), highest};
      case Condition::kBelow:
      case Condition::kBelowEqual:
        if (!is_natural) return std::nullopt;
        return Bounds{graph.long_constant(-1), limit(test.condition == Condition::kBelow ? 0 : 1)};
      default: return std::nullopt;
    }
  }

  // The number of the last iteration that reaches a guard, from 0. Negative if no iteration does.
  Node* last_iteration(bool is_after_test) {
    Node* first = widened(emit_first_value(emitter_, loop_, counted_.tested));
    Node* stop = counted_.stop(emitter_);
    Node* distance = counted_.counts_up() ? emitter_.binary(Op::kSub, stop, first)
                                          : emitter_.binary(Op::kSub, first, stop);
    const auto stride = static_cast<uint32_t>(std::abs(counted_.stride));
    // Rounds down for any distance that is not below 0.
    Node* padded = plus(distance, stride - 1);
    Node* passes = std::has_single_bit(stride)
                       ? emitter_.binary_constant(Op::kShr, padded, std::countr_zero(stride))
                       : emitter_.binary_constant(Op::kDiv, padded, stride);
    return is_after_test ? plus(passes, -1) : emitter_.binary_constant(Op::kMax, passes, 0);
  }

  // The value's last, plus 1 or -1 by `direction`.
  Node* past_last(Node* first, Node* step, int32_t direction, bool is_after_test) {
    if (is_after_test && step->is_constant(counted_.stride) && counted_.stride == direction) {
      Node* offset = emitter_.binary(Op::kSub, first,
                                     widened(emit_first_value(emitter_, loop_, counted_.tested)));
      return emitter_.binary(Op::kAdd, counted_.stop(emitter_), offset);
    }
    Node* last = last_iteration(is_after_test);
    Node* travel = emitter_.binary(Op::kMul, last, widened(step));
    return plus(emitter_.binary(Op::kAdd, first, travel), direction);
  }

  bool predicate(const Node& guard, DeoptReason reason) {
    Test test = Test::of(guard);
    if (is_class_test(test.condition)) return false;
    if (!loop_.contains(test.left)) test = {swapped(test.condition), test.right, test.left};
    if (test.left->type == Type::kLong) return predicate_offset(test, *guard.block, reason);
    if (loop_.contains(test.right) || !loop_.contains(test.left) || !is_linear(loop_, test.left))
      return false;
    const std::optional<Bounds> bounds = bounds_of(test);
    if (!bounds) return false;

    Node* step = emit_step(emitter_, loop_, test.left);
    const bool rises = emitter_.facts_of(step).max > 0;
    Node* first = widened(emit_first_value(emitter_, loop_, test.left));
    Node* past = past_last(first, step, rises ? 1 : -1, counted_.body->dominates(guard.block));
    // Each end is checked on one side only, which a loop that does not run at all also passes.
    const Test needed[] = {{rises ? Condition::kGreaterEqual : Condition::kLessEqual, step,
                            emitter_.graph.int_constant(0)},
                           rises ? Test{Condition::kGreater, first, bounds->below}
                                 : Test{Condition::kLess, first, bounds->above},
                           rises ? Test{Condition::kLessEqual, past, bounds->above}
                                 : Test{Condition::kGreaterEqual, past, bounds->below}};
    return guard_all(needed, reason);
  }

  // Predicates the check of an offset into a memory segment. Once the first offset is far from the
  // ends of a long, and the int that it is made of stays an int, none can wrap.
  bool predicate_offset(Test test, const Block& block, DeoptReason reason) {
    constexpr int64_t kLargestOffset = int64_t{1} << 62;
    Node* rising = nullptr;
    int32_t rise = 0;
    const std::optional<int64_t> step =
        offset_step(loop_, test.left, [&](Node* value, int32_t its_step) {
          rising = value;
          rise = its_step;
        });
    if (test.condition != Condition::kBelow || loop_.contains(test.right) || !step || rise <= 0 ||
        !counted_.counts_up() || emitter_.facts_of(test.right).min < 0) {
      return false;
    }
    Node* first = emit_first_value(emitter_, loop_, test.left);
    Node* last = last_iteration(counted_.body->dominates(&block));
    Node* travel = emitter_.binary_constant(Op::kMul, last, *step);
    Node* last_int = widened(emit_first_value(emitter_, loop_, rising));
    // The counter itself is checked by `guard_all`.
    if (rising != counted_.tested)
      last_int =
          emitter_.binary(Op::kAdd, last_int, emitter_.binary_constant(Op::kMul, last, rise));
    const Test needed[] = {
        {Condition::kLessEqual, last_int, emitter_.graph.long_constant(INT32_MAX)},
        {Condition::kBelow, first, emitter_.graph.long_constant(kLargestOffset)},
        {Condition::kLess, emitter_.binary(Op::kAdd, first, travel), test.right}};
    return guard_all(needed, reason);
  }

  bool guard_all(std::span<const Test> needed, DeoptReason reason) {
    const Test cannot_wrap = counted_.cannot_wrap(emitter_);
    const auto is_false = [&](Test test) { return preheader_.is_false(test); };
    if (is_false(cannot_wrap) || std::ranges::any_of(needed, is_false)) return false;
    preheader_.guard(cannot_wrap, DeoptReason::kLoopLimit);
    for (const Test test : needed) preheader_.guard(test, reason);
    return true;
  }

  Preheader& preheader_;
  Emitter& emitter_;
  const CountedLoop& counted_;
  const Loop& loop_;
};

}  // namespace

void predicate_checks(Preheader& preheader, const CountedLoop& counted) {
  Predicator{preheader, counted}.run();
}

}  // namespace bromo::optimizer
