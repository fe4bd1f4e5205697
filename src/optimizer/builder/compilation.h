// What all the activations that go into one graph share.
#pragma once

#include "optimizer/builder/assumptions.h"
#include "optimizer/builder/constants.h"
#include "optimizer/builder/flow_builder.h"
#include "optimizer/builder/method_analysis.h"

namespace bromo::optimizer {

class Compilation : Immovable {
 public:
  Compilation(Thread& thread, Graph& graph, Transcript* transcript)
      : thread{thread},
        graph{graph},
        view{thread, transcript, graph.dependencies},
        assumptions{view, graph},
        constants{thread, view, graph},
        ir{graph, &constants} {}

  MethodAnalysis& analysis_of(Method& method);

  // What inlining has to keep in bounds. A callee may add no node at all.
  uint32_t size() const { return graph.node_count() + inlined_calls; }

  // Inlining stops long before this. It catches a huge method with thousands of live locals, or
  // with a knot of loops that have several entries.
  bool is_over_budget() const {
    return graph.node_count() > kMaxNodes || graph.arena.reserved_bytes() > kMaxBytes;
  }

  Thread& thread;
  Graph& graph;
  VmView view;
  Assumptions assumptions;
  Constants constants;
  FlowBuilder ir;
  uint32_t inlined_calls = 0;

 private:
  static constexpr uint32_t kMaxNodes = 150'000;
  static constexpr size_t kMaxBytes = 64 * kMiB;
  static constexpr size_t kBuckets = 61;

  struct CachedAnalysis {
    CachedAnalysis* next;
    MethodAnalysis* analysis;
  };

  CachedAnalysis* analyses_[kBuckets] = {};
};

}  // namespace bromo::optimizer
