// Moves invariant values, loads and guards out of loops, innermost first, and bounds the counters.
//
// Invariant: a node moves only to where the checks before it make it safe, and a load only if
// nothing in the loop may change what it reads.
#include <algorithm>

#include "optimizer/passes/passes.h"
#include "optimizer/passes/preheader.h"

namespace bromo::optimizer {
namespace {

class LoopWrites {
 public:
  LoopWrites(Arena& arena, const Loop& loop) : written_{arena} {
    for (const Block* block : loop.blocks) {
      for (const Node* node : block->nodes()) {
        add(node->effects().writes);
        if (node->has(kAccesses) && !node->is(Op::kLoad)) add(node->access.location);
      }
    }
  }

  bool may_change(const Access& read) const {
    if (read.ordering != Ordering::kPlain || read.barrier > Barrier::kStrong) return true;
    const Field* field = field_of(read.location);
    const bool is_final = field != nullptr && is_constant_once_constructed(*field);
    return std::ranges::any_of(written_, [&](Location written) {
      return is_final ? written == read.location : may_clobber(written, read.location);
    });
  }

 private:
  void add(Location location) {
    if (location != Location::kNone && std::ranges::count(written_, location) == 0)
      written_.push_back(location);
  }

  ArenaVector<Location> written_;
};

void hoist_value(Emitter& emitter, Node* node) {
  if (node->is(Op::kLoad) && node->access.location == elements_location(ValueKind::kReference)) {
    // A cast in the loop may have said more about the array.
    node->facts = node->facts.klass == emitter.facts_of(node->input(0)).klass->component
                      ? node->facts
                      : Facts{};
  }
  Graph::remove(node);
  Node* value = emitter.emit(node);
  if (value != node) Graph::replace(node, value);
}

void hoist_invariants(Preheader& preheader) {
  Emitter& emitter = preheader.emitter;
  const Loop& loop = preheader.loop;
  const LoopWrites writes{emitter.graph.arena, loop};
  const auto varies = [&](const Use& input) { return loop.contains(input.get()); };
  for (const Block* block : loop.blocks) {
    if (!preheader.is_colder_than(block)) continue;
    for (Node* node : block->nodes()) {
      const bool is_movable =
          node->has(kPure | kRepeatable) || node->is(Op::kGuard) || node->is(Op::kLoad);
      if (!is_movable || std::ranges::any_of(node->inputs, varies)) continue;
      if (node->is(Op::kGuard)) {
        const std::optional<Surprise> guess = preheader.guess_for(block);
        if (!guess || preheader.is_false(Test::of(*node))) continue;
        preheader.guard(Test::of(*node), *guess);
        Graph::remove(node);
      } else if (!(node->is(Op::kLoad) && writes.may_change(node->access)) &&
                 emitter.known.is_safe_at(*node, loop.preheader())) {
        hoist_value(emitter, node);
      }
    }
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

void hoist_from_loops(Graph& graph) {
  if (graph.loops().empty()) return;
  Emitter emitter{graph};
  emitter.known.learn_all();
  // Outer counters first, as inner loops start from them.
  for (const Loop* loop : graph.loops()) {
    emitter.move_to_end(loop->preheader());
    if (const auto counted = CountedLoop::of(*loop)) bound_counter(emitter, *counted);
  }
  for (size_t i = graph.loops().size(); i-- > 0;) {
    Preheader preheader{emitter, *graph.loops()[i]};
    hoist_invariants(preheader);
    narrow_counter(preheader);
    if (const auto counted = CountedLoop::of(preheader.loop)) {
      predicate_checks(preheader, *counted);
      bound_counter(emitter, *counted);
    }
  }
  // The counters' ranges settle more checks, and the passes that follow measure loops.
  simplify(graph);
  remove_dead_code(graph);
}

}  // namespace bromo::optimizer
