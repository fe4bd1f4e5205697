// Samples added up by stack. It holds names, so it outlives the classes that they came from.
#pragma once

#include <tsl/robin_map.h>

#include <map>
#include <string>
#include <vector>

#include "api/profiler/samples.h"

namespace bromo::profiler {

class CallTree {
 public:
  // The thread is running, so that no class is unloaded meanwhile.
  void add(const Sample& sample);
  void add_lost(uint64_t weight);

  // Each ends the sampling. A line for each stack: its frames from the oldest, and its weight.
  std::string to_collapsed_stacks();
  std::string to_flame_graph(std::string_view title, std::string_view unit);

 private:
  using NodeIndex = uint32_t;
  using NameIndex = uint32_t;
  static constexpr NodeIndex kRoot = 0;

  // A parent comes before its children.
  struct Node {
    NodeIndex parent;
    NameIndex name;
    uint64_t own_weight;
  };

  NameIndex intern(std::string_view name);
  NameIndex name_of(const Method& method);
  NodeIndex child_of(NodeIndex parent, NameIndex name);
  void name_native_leaves();

  std::vector<Node> nodes_{Node{}};
  std::map<std::pair<NodeIndex, NameIndex>, NodeIndex> children_;
  std::vector<std::string> names_{"all"};
  tsl::robin_map<std::string, NameIndex> name_indices_;

  tsl::robin_map<uint32_t, NameIndex> method_names_;  // By link, while no class is unloaded.
  uint64_t unloaded_classes_ = 0;

  // Looking up a symbol is slow, so it waits until the end.
  std::map<std::pair<Address, NodeIndex>, uint64_t> native_leaves_;
};

}  // namespace bromo::profiler
