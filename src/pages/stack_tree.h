// Stacks of named frames that share their older frames, in the form that flame_graph.js reads.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/units.h"

namespace bromo::pages {

class StackTree {
 public:
  enum class NodeIndex : uint32_t {};
  enum class NameIndex : uint32_t {};
  static constexpr NodeIndex kRoot{0};

  // A parent comes before its children.
  struct Node {
    NodeIndex parent;
    NameIndex name;
  };

  // The name is made printable. Index 0, the root's, is never given out.
  NameIndex intern(std::string_view name);
  NodeIndex child_of(NodeIndex parent, NameIndex name);
  NodeIndex child_of(NodeIndex parent, std::string_view name) {
    return child_of(parent, intern(name));
  }

  const Node& operator[](NodeIndex index) const { return nodes_[raw(index)]; }
  const std::string& operator[](NameIndex index) const { return names_[raw(index)]; }
  std::span<const Node> nodes() const { return nodes_; }
  std::span<const std::string> names() const { return names_; }

 private:
  std::vector<Node> nodes_{Node{}};
  std::unordered_map<uint64_t, NodeIndex> children_;  // By parent and name.
  std::vector<std::string> names_{"all"};
  std::unordered_map<std::string, NameIndex> name_indices_;
};

}  // namespace bromo::pages
