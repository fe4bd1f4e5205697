// A call is inlined if the part of the callee that ever runs is small for how often it is called.
// Calls are decided in the order of parsing, so the larger the graph, the hotter a call must be:
// that leaves room for the hot calls that come late.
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
constexpr uint32_t kMaxForcedDepth = 100;

// Sizes of the graph, in nodes.
constexpr float kComfortableGraph = 2000;
constexpr uint32_t kLargeGraph = 8000;
constexpr uint32_t kHugeGraph = 30'000;

// Method handles are made of many small frames, which should cost nothing.
bool is_forced(const Method& method) { return method.is_force_inline || method.is_lambda_form; }

// Whether the callee may learn more from the arguments than its own optimized code knows.
bool are_informative(std::span<Node* const> arguments) {
  return std::ranges::any_of(arguments, [](const Node* argument) {
    return argument->is(Op::kObject) || argument->is(Op::kNew);
  });
}

const char* refusal_by_depth(const Activation& caller, const Method& target) {
  uint32_t depth = 0;
  uint32_t activations = 0;
  for (const Activation* scope = &caller; scope != nullptr; scope = scope->caller) {
    if (!is_forced(scope->method()) && !scope->method().is_hidden) ++depth;
    if (&scope->method() == &target) ++activations;
  }
  if (activations > 1) return "recursive";
  return depth > kMaxDepth && target.bytecode_length > kTrivialSize ? "too deep" : nullptr;
}

}  // namespace

const char* InliningPolicy::refusal_by_size(const DirectCall& call) {
  Method& target = call.target;
  if (target.bytecode_length <= kTrivialSize) return nullptr;
  const uint32_t nodes = graph_size();
  if (nodes > kLargeGraph) return "the graph is large";
  const float pressure = std::max(1.0F, static_cast<float>(nodes) / kComfortableGraph);
  const float frequency = call.frequency / (pressure * pressure * pressure);
  // Even a rare call makes its loop reload and check everything in each iteration.
  const bool hinders_loop = target.bytecode_length <= kSmallSize && pressure == 1 &&
                            call.caller.is_in_loop() && load_acquire(target.profile) != nullptr;
  if (frequency < kWarmFrequency && !hinders_loop) return "cold";
  if (target.is_constructor() && target.holder->is_subtype_of(*linker::well_known.throwable))
    return "makes an exception";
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

const char* InliningPolicy::refusal(const DirectCall& call) {
  Method& target = call.target;
  if (target.bytecode == nullptr) return "no bytecode";
  if (target.is_dont_inline || target.changes_current_thread) return "forbidden";
  if (call.caller.depth >= kMaxForcedDepth) return "too deep";
  if (graph_size() > kHugeGraph) return "the graph is huge";
  const bool leads_to_hot_call = call.caller.is_hot_call(target) &&
                                 target.bytecode_length <= kMaxAnalysedSize &&
                                 graph_size() <= kHugeGraph / 2;
  if (!is_forced(target) && !leads_to_hot_call) {
    recall_profile(target);
    if (const char* reason = refusal_by_depth(call.caller, target)) return reason;
    if (const char* reason = refusal_by_size(call)) return reason;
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
