// Replaces a loop that makes a few trips, known in advance, by that many copies of its body. Its
// counter is then a constant in each, so escape analysis can take apart the arrays that it indexes.
#include "optimizer/passes/counted_loop.h"
#include "optimizer/passes/duplicator.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

constexpr int64_t kMaxTrips = 8;
constexpr size_t kMaxPeeledNodes = 200;

// How often the header runs at most, if that is known and small.
std::optional<int64_t> header_runs(const Loop& loop) {
  const auto counted = loop.is_innermost ? CountedLoop::of(loop) : std::nullopt;
  if (!counted || !counted->limit->is_constant() || !counted->counter->input(0)->is_constant()) {
    return std::nullopt;
  }
  const int64_t offset = counted->tested == counted->counter ? 0 : counted->tested->input(1)->bits;
  const int64_t first = static_cast<int32_t>(counted->counter->input(0)->bits + offset);
  const int64_t distance =
      (counted->limit->bits - first) * counted->direction() + (counted->is_inclusive ? 1 : 0);
  const int64_t trips =
      (std::max<int64_t>(distance, 0) + std::abs(counted->stride) - 1) / std::abs(counted->stride);
  const bool is_short = trips <= kMaxTrips && counted->is_known_not_to_wrap(counted->limit->facts);
  return is_short && size_of(loop.blocks) * trips <= kMaxPeeledNodes ? std::optional{trips + 1}
                                                                     : std::nullopt;
}

bool peel_innermost(Graph& graph) {
  ArenaVector<std::pair<const Loop*, int64_t>> chosen{graph.arena};
  for (const Loop* loop : graph.loops()) {
    if (const auto runs = header_runs(*loop)) chosen.emplace_back(loop, *runs);
  }
  if (chosen.empty()) return false;
  Duplicator duplicator{graph};
  for (const auto& [loop, runs] : chosen) {
    // The last copy's test fails, which leaves the loop itself unreachable.
    for (int64_t i = 0; i < runs; ++i) duplicator.peel(*loop);
  }
  duplicator.finish();
  clean_up(graph);
  return true;
}

}  // namespace

// The second round is for a short loop around a short loop.
void peel_short_loops(Graph& graph) {
  if (peel_innermost(graph)) peel_innermost(graph);
}

}  // namespace bromo::optimizer
