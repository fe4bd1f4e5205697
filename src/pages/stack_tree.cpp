#include "pages/stack_tree.h"

#include <algorithm>

#include "base/printable.h"

namespace bromo::pages {

// A semicolon would split the frame in two for whatever reads collapsed stacks.
StackTree::NameIndex StackTree::intern(std::string_view name) {
  std::string text = printable(name);
  std::ranges::replace(text, ';', ',');
  const auto [entry, is_new] = name_indices_.try_emplace(text, NameIndex(names_.size()));
  if (is_new) names_.push_back(std::move(text));
  return entry->second;
}

StackTree::NodeIndex StackTree::child_of(NodeIndex parent, NameIndex name) {
  const uint64_t key = uint64_t{raw(parent)} << 32 | raw(name);
  const auto [entry, is_new] = children_.try_emplace(key, NodeIndex(nodes_.size()));
  if (is_new) nodes_.push_back({parent, name});
  return entry->second;
}

}  // namespace bromo::pages
