// The order of the passes, and the reasons for it.
#include "optimizer/pipeline.h"

#include <algorithm>
#include <type_traits>

#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

template <auto kFunction>
bool run_pass(Graph& graph) {
  if constexpr (std::is_void_v<decltype(kFunction(graph))>) {
    kFunction(graph);
    return false;
  } else {
    return kFunction(graph);
  }
}

#define BROMO_PASS(function) \
  Pass { #function, run_pass<function> }
#define BROMO_MOVING_PASS(function) \
  Pass { #function, run_pass<function>, Tiers::kAllButProfiling }
#define BROMO_TOP_TIER_PASS(function) \
  Pass { #function, run_pass<function>, Tiers::kOnlyTop }

constexpr Pass kAfterNewFacts[] = {BROMO_PASS(simplify)};
constexpr Pass kAfterNewValues[] = {BROMO_PASS(simplify), BROMO_PASS(remove_dead_code)};
constexpr Pass kAfterNewEdges[] = {BROMO_PASS(simplify), BROMO_PASS(remove_dead_code),
                                   BROMO_PASS(simplify_control_flow)};
constexpr Pass kAfterMerging[] = {BROMO_PASS(remove_dead_code)};
// Each version of an unswitched loop may hoist what its own arm checks.
constexpr Pass kAfterUnswitching[] = {
    BROMO_PASS(simplify),         BROMO_PASS(remove_dead_code), BROMO_PASS(simplify_control_flow),
    BROMO_PASS(hoist_from_loops), BROMO_PASS(simplify),         BROMO_PASS(remove_dead_code)};

constexpr Step kSteps[] = {
    {BROMO_PASS(remove_dead_code)},
    {BROMO_PASS(simplify_control_flow)},
    {BROMO_PASS(simplify)},
    {BROMO_PASS(remove_dead_code)},

    // The second round is for a short loop around a short loop.
    {BROMO_MOVING_PASS(peel_short_loops), kAfterNewEdges, 2},
    // Each round can expose the next merge of a chain.
    {BROMO_MOVING_PASS(duplicate_tails), kAfterNewEdges, 3},
    // A round settles branches and indices, which may have made objects escape in the round before.
    {BROMO_PASS(replace_allocations), kAfterNewValues, 4},
    {BROMO_PASS(dissolve_vector_boxes), kAfterNewValues},
    {BROMO_PASS(remove_checkpoints)},
    {BROMO_PASS(coarsen_locks), kAfterNewFacts},

    {BROMO_MOVING_PASS(hoist_from_loops), kAfterNewValues},
    // Each round removes one level of a nest.
    {BROMO_PASS(remove_empty_loops), kAfterNewEdges, 4},
    // Each round takes one test, such as a segment's class and then whether it has an owner.
    {BROMO_MOVING_PASS(unswitch_loops), kAfterUnswitching, 3},
    {BROMO_PASS(merge_range_checks), kAfterMerging},
    {BROMO_PASS(merge_loads), kAfterMerging},
    {BROMO_PASS(merge_stores), kAfterMerging},
    {BROMO_MOVING_PASS(vectorize_loops), kAfterNewValues},
    {BROMO_PASS(remove_polls)},
    {BROMO_MOVING_PASS(unroll_loops), kAfterNewFacts},
    // Each round can expose the next merge of a chain.
    {BROMO_TOP_TIER_PASS(split_paths), kAfterNewEdges, 4},

    {BROMO_PASS(expand_boxes), kAfterNewFacts},
    {BROMO_PASS(expand_vector_boxes)},
    {BROMO_PASS(lower)},
    {BROMO_PASS(remove_dead_code)},
    {BROMO_PASS(simplify_control_flow)},
    {BROMO_PASS(merge_fences)},
    {BROMO_PASS(defer_casts)},
    {BROMO_PASS(sink_values)},
    {BROMO_PASS(derive_addresses)},
    {BROMO_PASS(elide_barriers)},
};

// Whether both passes run, and `first` never runs once `second` has.
constexpr bool precedes(std::string_view first, std::string_view second) {
  bool has_first_run = false;
  bool has_second_run = false;
  bool is_in_order = true;
  for (const Step& step : kSteps) {
    const auto runs = [&](std::string_view name) {
      return step.pass.name == name || std::ranges::count(step.clean_up, name, &Pass::name) != 0;
    };
    has_first_run |= runs(first);
    has_second_run |= runs(second);
    is_in_order &= !(has_second_run && runs(first));
  }
  return has_first_run && has_second_run && is_in_order;
}

// --- What correctness needs

static_assert(precedes("expand_boxes", "lower") && precedes("expand_vector_boxes", "lower"),
              "lower would drop a box that is still used");
static_assert(precedes("hoist_from_loops", "vectorize_loops") &&
                  precedes("hoist_from_loops", "unroll_loops"),
              "hoisting does not know that a main loop's accesses share one range check");
static_assert(precedes("simplify", "derive_addresses") &&
                  precedes("sink_values", "derive_addresses"),
              "a derived address lives only across the polls that list it");
static_assert(precedes("simplify", "defer_casts"),
              "what has relied on a cast may no longer be dominated by it");
static_assert(std::end(kSteps)[-1].pass.name == "elide_barriers",
              "a safepoint that moved afterwards could come between an allocation and its stores");

// --- What the passes need of each other

static_assert(precedes("peel_short_loops", "replace_allocations"),
              "an array is taken apart only if its indices are constants");
static_assert(precedes("duplicate_tails", "replace_allocations"),
              "an object escapes where it meets a value of another origin in a phi");
static_assert(precedes("dissolve_vector_boxes", "remove_checkpoints"),
              "an allocation moves only to where it finds a state");
static_assert(precedes("replace_allocations", "expand_boxes"),
              "escape analysis does not see through the cache of boxes");
static_assert(precedes("replace_allocations", "dissolve_vector_boxes"),
              "a vector that is stored in an object needs its box until that object is gone");
static_assert(precedes("replace_allocations", "hoist_from_loops"),
              "an iterator's cursor is a counter only once it is a phi");
static_assert(precedes("hoist_from_loops", "remove_polls"),
              "hoisting finds the range of each counter");
static_assert(precedes("hoist_from_loops", "merge_range_checks") &&
                  precedes("merge_range_checks", "merge_loads") &&
                  precedes("merge_range_checks", "merge_stores"),
              "accesses merge only once the checks between them are gone");
static_assert(precedes("vectorize_loops", "remove_polls"),
              "the vectorizer takes its states from the loop's poll");
static_assert(precedes("vectorize_loops", "unroll_loops"),
              "an unrolled loop no longer steps by one element");
static_assert(precedes("unroll_loops", "split_paths"),
              "the loop passes look for small and regular bodies");
static_assert(precedes("remove_empty_loops", "lower") && precedes("unswitch_loops", "lower"),
              "lower drops the loop entries, whose states hoisted guards take");

}  // namespace

void Step::run(Graph& graph, FunctionRef<void(const Pass&)> after_each_pass) const {
  for (int round = 0; round < max_rounds; ++round) {
    const bool has_left_work = pass.run(graph);
    after_each_pass(pass);
    if (!has_left_work) return;
    for (const Pass& cleaner : clean_up) {
      cleaner.run(graph);
      after_each_pass(cleaner);
    }
  }
}

std::span<const Step> pipeline() { return kSteps; }

}  // namespace bromo::optimizer
