// Decides which calls are inlined.
#pragma once

#include <string_view>

#include "optimizer/analysis/analysis_cache.h"
#include "optimizer/inlining/activation.h"
#include "optimizer/inlining/plan.h"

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
  InliningPolicy(const Graph& graph, AnalysisCache& analyses, const Plan& plan)
      : graph_{graph}, analyses_{analyses}, plan_{plan}, choices_{graph.arena} {}

  // Why the call should stay a call. Null if it should be inlined.
  const char* refusal(const DirectCall& call);
  void count_inlined(const DirectCall& call);
  // Leaves that many nodes out of the graph's size.
  void discount(uint32_t nodes) { discounted_nodes_ += nodes; }

  // Whether the graph has outgrown the top tier's budget, and is to be dropped.
  bool must_start_again() const {
    return plan_.may_start_again && !choices_.empty() && graph_size() > top_tier_budget();
  }
  // The least benefit that leaves out a good part of what has been inlined.
  float better_benefit();

 private:
  // A call that the top tier has inlined for its benefit.
  struct Choice {
    float benefit;
    uint32_t size;
  };

  // Inlined calls count too, as a callee may add no node at all. A deep one counts more.
  uint32_t graph_size() const { return graph_.node_count() + inlined_calls_ - discounted_nodes_; }
  uint32_t top_tier_budget() const;
  const char* refusal_by_size(const DirectCall& call);
  const char* refusal_by_benefit(const DirectCall& call);
  Choice weigh(const DirectCall& call);

  const Graph& graph_;
  AnalysisCache& analyses_;
  const Plan& plan_;
  uint32_t inlined_calls_ = 0;
  uint32_t discounted_nodes_ = 0;
  ArenaVector<Choice> choices_;
};

// For -Xlog:jit+inlining. `outcome` is "inlined", "intrinsic" or a refusal.
void log_outcome(const DirectCall& call, std::string_view outcome);

}  // namespace bromo::optimizer
