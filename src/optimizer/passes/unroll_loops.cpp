// Runs small straight loops several iterations at a time, with one test and one poll for all. The
// original loop finishes what is left.
#include <algorithm>

#include "optimizer/passes/passes.h"
#include "optimizer/passes/straight_loop.h"

namespace bromo::optimizer {
namespace {

constexpr size_t kMaxUnrolledNodes = 64;

// Later copies of an array access use the first copy's index and a displacement. Both indices are
// in bounds, so the distance between them has not wrapped.
void share_index(const Loop& loop, const Node& original, const Node& first, Node& copy,
                 int32_t iteration) {
  constexpr int32_t kMaxStep = 1024;
  if (!original.has(kAccesses) ||
      original.access.location != elements_location(original.access.kind))
    return;
  const std::optional<int32_t> step = constant_step(loop, original.input(1));
  if (!step || *step > kMaxStep || *step < -kMaxStep) return;
  copy.inputs[1] = first.input(1);
  copy.access.offset += iteration * *step * (1 << original.access.scale);
}

void unroll(Emitter& emitter, const StraightLoop& straight, int32_t copies) {
  Graph& graph = emitter.graph;
  emitter.move_before(straight.loop().preheader()->terminator());
  LeadingLoop leading{emitter, straight, copies, graph.int_constant(0)};
  const std::span<Node*> first_copies = graph.arena.make_array<Node*>(straight.body.size());
  for (int32_t iteration = 0; iteration < copies; ++iteration) {
    if (iteration > 0) leading.iteration.advance_phis();
    for (size_t i = 0; i < straight.body.size(); ++i) {
      const Node& original = *straight.body[i];
      Node* copy = leading.iteration.copy(original);
      if (iteration == 0) first_copies[i] = copy;
      share_index(straight.loop(), original, *first_copies[i], *copy, iteration);
      leading.iteration.set(
          &original, copy->has(kPure | kAccesses) ? emitter.emit(copy) : emitter.insert(copy));
    }
  }
  leading.finish();
  if (straight.poll != nullptr &&
      straight.counted.is_known_not_to_wrap(straight.counted.limit->facts)) {
    Graph::remove(straight.poll);
  }
}

}  // namespace

void unroll_loops(Graph& graph) {
  std::optional<Emitter> emitter;
  for (const StraightLoop& straight : StraightLoop::all(graph)) {
    if (std::ranges::any_of(straight.body, [](const Node* node) { return is_costly(*node); }))
      continue;
    const int32_t copies = copies_for(straight.loop(), kMaxUnrolledNodes / straight.body.size());
    if (copies == 1) continue;
    if (!emitter) emitter.emplace(graph);
    unroll(*emitter, straight, copies);
  }
  if (emitter) graph.analyze();
}

}  // namespace bromo::optimizer
