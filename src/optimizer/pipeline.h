// All that runs between the graph builder and the backend.
#pragma once

#include <span>
#include <string_view>

#include "base/function_ref.h"

namespace bromo::optimizer {

class Graph;

enum class Tiers : uint8_t {
  kAll,
  // Profiling code is soon replaced, and its counters hinder a pass that copies or moves code.
  kAllButProfiling,
  kOnlyTop,
};

struct Pass {
  std::string_view name;
  bool (*run)(Graph&);  // True if the pass has left work for its step's clean-up.
  Tiers tiers = Tiers::kAll;
};

// In each round the pass runs, and then the clean-up. The rounds end when the pass leaves no work.
struct Step {
  void run(Graph& graph, FunctionRef<void(const Pass&)> after_each_pass) const;

  Pass pass;
  std::span<const Pass> clean_up = {};
  int max_rounds = 1;
};

std::span<const Step> pipeline();

}  // namespace bromo::optimizer
