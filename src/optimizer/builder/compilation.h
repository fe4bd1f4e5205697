// What all the activations that go into one graph share.
#pragma once

#include "optimizer/analysis/context_index.h"
#include "optimizer/builder/constants.h"
#include "optimizer/builder/flow_builder.h"
#include "optimizer/inlining/inlining_policy.h"

namespace bromo::optimizer {

class Compilation : Immovable {
 public:
  Compilation(Thread& thread, Graph& graph, Transcript* transcript, const Plan& plan)
      : plan{plan},
        thread{thread},
        graph{graph},
        view{thread, transcript, graph.dependencies},
        assumptions{view, graph, plan.tier},
        analyses{graph.arena, assumptions},
        contexts{*graph.method, plan.tier},
        inlining{graph, analyses, plan},
        constants{thread, view, assumptions, graph},
        ir{graph, &constants} {}

  // Inlining stops long before the budget. It catches a huge method with thousands of live locals,
  // or with a knot of loops that have several entries.
  bool is_over_budget() const {
    return graph.node_count() > kMaxNodes || graph.arena.reserved_bytes() > kMaxBytes ||
           inlining.must_start_again();
  }

  const Plan& plan;
  Thread& thread;
  Graph& graph;
  VmView view;
  Assumptions assumptions;
  AnalysisCache analyses;
  ContextIndex contexts;
  InliningPolicy inlining;
  Constants constants;
  FlowBuilder ir;
  bool has_vector_boxes = false;

 private:
  static constexpr uint32_t kMaxNodes = 150'000;
  static constexpr size_t kMaxBytes = 64 * kMiB;
};

}  // namespace bromo::optimizer
