// Samples added up by stack. It holds names, so it outlives the classes that they came from.
#pragma once

#include <tsl/robin_map.h>

#include <map>
#include <string>
#include <vector>

#include "api/sampler/samples.h"
#include "pages/stack_tree.h"

namespace bromo::profiler {

class CallTree {
 public:
  // The thread is running, so that no class is unloaded meanwhile.
  void add(const sampler::Sample& sample);
  void add_lost(uint64_t weight);

  // Each ends the sampling. A line for each stack: its frames from the oldest, and its weight.
  std::string to_collapsed_stacks();
  std::string to_flame_graph(std::string_view title, std::string_view unit);

 private:
  using NodeIndex = pages::StackTree::NodeIndex;
  using NameIndex = pages::StackTree::NameIndex;

  NameIndex name_of(const Method& method);
  uint64_t& weight_of(NodeIndex node);
  void name_native_leaves();

  pages::StackTree stacks_;
  std::vector<uint64_t> own_weights_{0};  // By node.

  tsl::robin_map<uint32_t, NameIndex> method_names_;  // By link, while no class is unloaded.
  uint64_t unloaded_classes_ = 0;

  // Looking up a symbol is slow, so it waits until the end.
  std::map<std::pair<Address, NodeIndex>, uint64_t> native_leaves_;
};

}  // namespace bromo::profiler
