// The analysis of each method that one compilation looks at, made once.
#pragma once

#include "optimizer/analysis/assumptions.h"
#include "optimizer/analysis/method_analysis.h"

namespace bromo::optimizer {

class AnalysisCache : Immovable {
 public:
  AnalysisCache(Arena& arena, Assumptions& assumptions)
      : arena_{arena}, assumptions_{assumptions} {}

  // The compiled code then depends on the method's class.
  MethodAnalysis& of(Method& method);

 private:
  static constexpr size_t kBuckets = 61;

  struct Entry {
    Entry* next;
    MethodAnalysis* analysis;
  };

  Arena& arena_;
  Assumptions& assumptions_;
  Entry* buckets_[kBuckets] = {};
};

}  // namespace bromo::optimizer
