// Full unrolling: replaces a loop that makes a few trips, known in advance, by that many copies of
// its body. The counter is then a constant in each copy, so escape analysis can take apart the
// arrays that the loop indexes. The loop of a pattern switch with guards gets its first trip
// copied.
#include <algorithm>

#include "optimizer/passes/duplicator.h"
#include "optimizer/passes/loops/counted_loop.h"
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

// A pattern switch starts again, from a later case, whenever a `when` clause fails. So its loop
// switches on a phi of constants, and a copy of the first trip does not.
bool restarts_switch(const Loop& loop) {
  const auto is_constant = [](const Use& value) { return value->is_constant(); };
  const auto switches_on_restart = [&](const Block* block) {
    if (!block->terminator()->is(Op::kSwitch)) return false;
    const Node* key = block->terminator()->input(0);
    if (!key->is(Op::kPhi) || key->block != loop.header() || !key->input(0)->is_constant())
      return false;
    const Node* next = key->input(1);
    return next->is_constant() ||
           (next->is(Op::kPhi) && std::ranges::all_of(next->inputs, is_constant));
  };
  return loop.is_innermost && average_trips(loop) < kMaxTrips &&
         std::ranges::any_of(loop.blocks, switches_on_restart) &&
         size_of(loop.blocks) <= kMaxPeeledNodes;
}

}  // namespace

bool peel_short_loops(Graph& graph) {
  ArenaVector<std::pair<const Loop*, int64_t>> chosen{graph.arena};
  for (const Loop* loop : graph.loops()) {
    // The last copy's test fails, which leaves the loop itself unreachable.
    if (const auto runs = header_runs(*loop)) {
      chosen.emplace_back(loop, *runs);
    } else if (restarts_switch(*loop)) {
      chosen.emplace_back(loop, 1);
    }
  }
  if (chosen.empty()) return false;
  Duplicator duplicator{graph};
  for (const auto& [loop, runs] : chosen) duplicator.peel(*loop, runs);
  duplicator.finish();
  return true;
}

}  // namespace bromo::optimizer
