// Decides which calls are inlined.
#pragma once

#include <string_view>

#include "optimizer/analysis/analysis_cache.h"
#include "optimizer/inlining/activation.h"

namespace bromo::optimizer {

// A call whose target is known.
struct DirectCall {
  const Activation& caller;
  Method& target;
  std::span<Node* const> arguments;
  float frequency;  // For each entry of the graph.
};

class InliningPolicy : Immovable {
 public:
  InliningPolicy(const Graph& graph, AnalysisCache& analyses)
      : graph_{graph}, analyses_{analyses} {}

  // Why the call should stay a call. Null if it should be inlined.
  const char* refusal(const DirectCall& call);
  void count_inlined_call() { ++inlined_calls_; }

 private:
  // Inlined calls count too, as a callee may add no node at all.
  uint32_t graph_size() const { return graph_.node_count() + inlined_calls_; }
  const char* refusal_by_size(const DirectCall& call);

  const Graph& graph_;
  AnalysisCache& analyses_;
  uint32_t inlined_calls_ = 0;
};

// For -Xlog:jit+inlining. `outcome` is "inlined", "intrinsic" or a refusal.
void log_outcome(const DirectCall& call, std::string_view outcome);

}  // namespace bromo::optimizer
