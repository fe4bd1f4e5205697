// A call is inlined if the part of the callee that ever runs is small for how often it is called.
//
// The standard tier decides in the order of parsing, so the larger the graph, the hotter a call
// must be: that leaves room for the hot calls that come late. The top tier asks the same benefit of
// each call, and builds the graph again with a higher demand until it fits the budget. So it gets
// the best calls of the whole tree, whatever their order and whichever callees have code of their
// own.
#include "optimizer/inlining/inlining_policy.h"

#include <algorithm>

#include "base/log/log.h"
#include "linker/tables/well_known.h"
#include "optimizer/view/archive.h"

namespace bromo::optimizer {
namespace {

// Sizes of callees, in bytes of bytecode. A trivial method makes less code than its call does.
constexpr uint32_t kTrivialSize = 10;
constexpr uint32_t kSmallSize = 35;
constexpr uint32_t kHotSize = 300;
constexpr uint32_t kMaxAnalysedSize = 1500;
// A callee that has this much optimized code of its own brings its own inlining with it.
constexpr uint32_t kLargeCodeBytes = 2500;

// In calls for each entry of the graph.
constexpr float kWarmFrequency = 0.01F;
constexpr float kHotFrequency = 0.2F;

// In activations. The first limit does not count forced or hidden methods.
constexpr uint32_t kMaxDepth = 15;
constexpr uint32_t kMaxTopTierDepth = 30;
constexpr uint32_t kMaxForcedDepth = 100;

// Sizes of the graph, in nodes.
constexpr float kComfortableGraph = 2000;
constexpr uint32_t kLargeGraph = 8000;
constexpr uint32_t kHugeGraph = 30'000;
// Beyond what the compiled method's own bytecode may take.
constexpr uint32_t kTopTierGraph = 6000;

// What inlining gains in these cases, as multiples of what it gains by saving the call.
constexpr float kGainByInformativeArguments = 3;
constexpr float kGainOnHotPath = 8;

// Method handles are made of many small frames, which should cost nothing.
bool is_forced(const Method& method) { return method.is_force_inline || method.is_lambda_form; }

// Whether the callee may learn more from the arguments than its own optimized code knows.
bool are_informative(std::span<Node* const> arguments) {
  return std::ranges::any_of(arguments, [](const Node* argument) {
    return argument->is(Op::kObject) || argument->is(Op::kNew);
  });
}

bool makes_exception(const Method& target) {
  return target.is_constructor() && target.holder->is_subtype_of(*linker::well_known.throwable);
}

// Even a rare call makes its loop reload and check everything in each iteration.
bool hinders_loop(const DirectCall& call) {
  return call.target.bytecode_length <= kSmallSize && call.caller.is_in_loop() &&
         load_acquire(call.target.profile) != nullptr;
}

// In calls saved for each entry of the graph.
float gain_of(const DirectCall& call) {
  return std::max(call.frequency, hinders_loop(call) ? 2 * kWarmFrequency : 0) *
         (are_informative(call.arguments) ? kGainByInformativeArguments : 1) *
         (call.caller.is_hot_call(call.target) ? kGainOnHotPath : 1);
}

bool is_of_lambda(const Method& method) { return method.holder->is_hidden && !is_forced(method); }

const char* refusal_by_depth(const Activation& caller, const Method& target, uint32_t max_depth) {
  uint32_t depth = 0;
  uint32_t activations = 0;
  // A method that a lambda enters again usually has another lambda to call, as in nested forEach.
  // A true recursion also repeats the lambda, and is stopped there.
  bool is_past_lambda = false;
  for (const Activation* scope = &caller; scope != nullptr; scope = scope->caller) {
    if (!is_forced(scope->method()) && !scope->method().is_hidden) ++depth;
    if (&scope->method() == &target && !is_past_lambda) ++activations;
    is_past_lambda |= is_of_lambda(scope->method()) && !is_of_lambda(target);
  }
  if (activations > 1) return "recursive";
  return depth > max_depth && target.bytecode_length > kTrivialSize ? "too deep" : nullptr;
}

}  // namespace

const char* InliningPolicy::refusal_by_size(const DirectCall& call) {
  Method& target = call.target;
  const uint32_t nodes = graph_size();
  if (nodes > kLargeGraph) return "the graph is large";
  const float pressure = std::max(1.0F, static_cast<float>(nodes) / kComfortableGraph);
  const float frequency = call.frequency / (pressure * pressure * pressure);
  if (frequency < kWarmFrequency && !(pressure == 1 && hinders_loop(call))) return "cold";
  if (makes_exception(target)) return "makes an exception";
  const Code* code = load_acquire(target.optimized_code);
  if (code != nullptr &&
      code->instructions.size() > kLargeCodeBytes * (are_informative(call.arguments) ? 2 : 1)) {
    return "its own code is large";
  }
  if (target.bytecode_length <= kSmallSize) return nullptr;
  if (load_acquire(target.profile) == nullptr) return "seldom called";
  const uint32_t limit = frequency >= kHotFrequency ? kHotSize : kSmallSize;
  return target.bytecode_length > kMaxAnalysedSize || analyses_.of(target).reached_size() > limit
             ? "too large"
             : nullptr;
}

uint32_t InliningPolicy::top_tier_budget() const {
  return kTopTierGraph + std::min(graph_.method->bytecode_length, kTopTierGraph);
}

InliningPolicy::Choice InliningPolicy::weigh(const DirectCall& call) {
  const uint32_t size = analyses_.of(call.target).reached_size();
  return {gain_of(call) / static_cast<float>(size), size};
}

const char* InliningPolicy::refusal_by_benefit(const DirectCall& call) {
  if (graph_size() > top_tier_budget() * 3 / 2) return "the graph is large";
  if (makes_exception(call.target)) return "makes an exception";
  if (call.target.bytecode_length > kSmallSize && load_acquire(call.target.profile) == nullptr)
    return "seldom called";
  if (call.target.bytecode_length > 2 * kMaxAnalysedSize) return "too large";
  if (gain_of(call) < plan_.least_benefit) return "cold";
  return weigh(call).benefit < plan_.least_benefit ? "too little benefit" : nullptr;
}

void InliningPolicy::count_inlined(const DirectCall& call) {
  // Each state below a call lists all the frames above it.
  constexpr uint32_t kFreeDepth = 16;
  const bool is_deep = call.caller.depth > kFreeDepth && !is_forced(call.target);
  inlined_calls_ += is_deep ? (call.caller.depth - kFreeDepth) / 2 + 1 : 1;
  if (!plan_.may_start_again || call.target.bytecode_length <= kTrivialSize) return;
  const Choice choice = weigh(call);
  if (choice.benefit >= plan_.least_benefit && !is_forced(call.target)) choices_.push_back(choice);
}

float InliningPolicy::better_benefit() {
  constexpr float kLeftOutShare = 0.35F;
  constexpr float kLeastGrowth = 1.5F;
  std::ranges::sort(choices_, {}, &Choice::benefit);
  float excess = 0;
  for (const Choice& choice : choices_) excess += kLeftOutShare * static_cast<float>(choice.size);
  auto last = choices_.begin();
  while ((excess -= static_cast<float>(last->size)) > 0) ++last;
  return std::max(last->benefit, plan_.least_benefit * kLeastGrowth);
}

const char* InliningPolicy::refusal(const DirectCall& call) {
  Method& target = call.target;
  if (target.bytecode == nullptr) return "no bytecode";
  if (target.is_dont_inline || target.changes_current_thread) return "forbidden";
  if (call.caller.depth >= kMaxForcedDepth) return "too deep";
  if (graph_size() > kHugeGraph) return "the graph is huge";
  const bool is_standard = plan_.tier == Tier::kStandard;
  const bool leads_to_hot_call = is_standard && call.caller.is_hot_call(target) &&
                                 target.bytecode_length <= kMaxAnalysedSize &&
                                 graph_size() <= kHugeGraph / 2;
  if (!is_forced(target) && !leads_to_hot_call) {
    recall_profile(target);
    const char* reason =
        call.caller.is_hot_call(target) && !is_standard
            ? nullptr
            : refusal_by_depth(call.caller, target, is_standard ? kMaxDepth : kMaxTopTierDepth);
    if (reason == nullptr && target.bytecode_length > kTrivialSize)
      reason = is_standard ? refusal_by_size(call) : refusal_by_benefit(call);
    if (reason != nullptr) return reason;
  }
  return analyses_.of(target).bailout_reason();
}

void log_outcome(const DirectCall& call, std::string_view outcome) {
  if (!log_enabled(LogTag::kInlining)) return;
  log(LogTag::kInlining, "{:{}}@{} {} ({} bytes, frequency {:.3}): {}", "", 2 * call.caller.depth,
      call.caller.bci, call.target.full_name(), call.target.bytecode_length, call.frequency,
      outcome);
}

}  // namespace bromo::optimizer
