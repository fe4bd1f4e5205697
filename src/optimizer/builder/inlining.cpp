// A call is inlined if the part of the callee that ever runs is small for how often it is called.
// Calls are decided in the order of parsing, so the larger the graph, the hotter a call must be:
// that leaves room for the hot calls that come late.
#include "optimizer/builder/inlining.h"

#include "base/log/log.h"
#include "linker/tables/well_known.h"
#include "optimizer/archive.h"

namespace bromo::optimizer {
namespace {

// In bytes of bytecode. A trivial method makes less code than its call does.
constexpr uint32_t kTrivialSize = 10;
constexpr uint32_t kSmallSize = 35;
constexpr uint32_t kHotSize = 300;
constexpr uint32_t kMaxAnalysedSize = 1500;
// A callee that has this much optimized code of its own brings its own inlining with it.
constexpr uint32_t kLargeCodeBytes = 2500;

constexpr float kWarmFrequency = 0.01F;
constexpr float kHotFrequency = 0.2F;

constexpr uint32_t kMaxDepth = 15;
constexpr uint32_t kMaxForcedDepth = 100;

// In nodes.
constexpr float kComfortableGraph = 2000;
constexpr uint32_t kLargeGraph = 8000;
constexpr uint32_t kHugeGraph = 30'000;

// Method handles are made of many small frames, which should cost nothing.
bool is_forced(const Method& method) { return method.is_force_inline || method.is_lambda_form; }

// Whether the callee may learn more from these than its own optimized code knows.
bool are_informative(Arguments arguments) {
  return std::ranges::any_of(arguments, [](const Node* argument) {
    return argument->is(Op::kObject) || argument->is(Op::kNew);
  });
}

const char* refuse_by_context(const Parser& caller, const Method& target) {
  uint32_t depth = 0;
  uint32_t activations = 0;
  for (const Parser* scope = &caller; scope != nullptr; scope = scope->caller()) {
    if (!is_forced(scope->method()) && !scope->method().is_hidden) ++depth;
    if (&scope->method() == &target) ++activations;
  }
  if (activations > 1) return "recursive";
  return depth > kMaxDepth && target.bytecode_length > kTrivialSize ? "too deep" : nullptr;
}

const char* refuse_by_size(const Parser& caller, Method& target, Arguments arguments,
                           float frequency) {
  if (target.bytecode_length <= kTrivialSize) return nullptr;
  Compilation& compilation = caller.compilation;
  const uint32_t nodes = compilation.size();
  if (nodes > kLargeGraph) return "the graph is large";
  const float pressure = std::max(1.0F, static_cast<float>(nodes) / kComfortableGraph);
  frequency /= pressure * pressure * pressure;
  // Even a rare call makes its loop reload and check everything in each iteration.
  const bool hinders_loop = target.bytecode_length <= kSmallSize && pressure == 1 &&
                            caller.is_in_loop() && load_acquire(target.profile) != nullptr;
  if (frequency < kWarmFrequency && !hinders_loop) return "cold";
  if (target.is_constructor() && target.holder->is_subtype_of(*linker::well_known.throwable))
    return "makes an exception";
  const Code* code = load_acquire(target.optimized_code);
  if (code != nullptr &&
      code->instructions.size() > kLargeCodeBytes * (are_informative(arguments) ? 2 : 1)) {
    return "its own code is large";
  }
  if (target.bytecode_length <= kSmallSize) return nullptr;
  if (load_acquire(target.profile) == nullptr) return "seldom called";
  const uint32_t limit = frequency >= kHotFrequency ? kHotSize : kSmallSize;
  return target.bytecode_length > kMaxAnalysedSize ||
                 compilation.analysis_of(target).reached_size() > limit
             ? "too large"
             : nullptr;
}

}  // namespace

const char* refuse_inlining(const Parser& caller, Method& target, Arguments arguments,
                            float frequency) {
  Compilation& compilation = caller.compilation;
  if (target.bytecode == nullptr) return "no bytecode";
  if (target.is_dont_inline || target.changes_current_thread) return "forbidden";
  if (caller.depth() >= kMaxForcedDepth) return "too deep";
  if (compilation.size() > kHugeGraph) return "the graph is huge";
  const bool leads_to_hot_call = caller.is_hot_call(target) &&
                                 target.bytecode_length <= kMaxAnalysedSize &&
                                 compilation.size() <= kHugeGraph / 2;
  if (!is_forced(target) && !leads_to_hot_call) {
    recall_profile(target);
    if (const char* refusal = refuse_by_context(caller, target)) return refusal;
    if (const char* refusal = refuse_by_size(caller, target, arguments, frequency)) return refusal;
  }
  return compilation.analysis_of(target).obstacle();
}

void log_inlining(const Parser& caller, const Method& target, const char* refusal) {
  if (!log_enabled(LogTag::kInlining)) return;
  log(LogTag::kInlining, "{:{}}@{} {} ({} bytes, frequency {:.3}): {}", "", 2 * caller.depth(),
      caller.bci(), target.full_name(), target.bytecode_length, caller.compilation.ir.frequency(),
      refusal != nullptr ? refusal : "inlined");
}

}  // namespace bromo::optimizer
