// Each object joins one group at most, so folding takes linear time.
#include "inspect/analyses/retained.h"

#include <algorithm>
#include <unordered_map>

#include "inspect/io/size_text.h"

namespace bromo::inspect {
namespace {

// A single object that retains this much is not grouped with others.
constexpr double kStandalonePercent = 2;
constexpr double kNeverStandalone = 101;

class Folder {
 public:
  Folder(const DominatorTree& tree, RetainedLimits limits, double standalone_percent)
      : tree_{tree}, graph_{tree.graph}, limits_{limits}, standalone_percent_{standalone_percent} {}

  std::vector<RetainedNode> fold_below(std::span<const Position> parents) {
    Groups groups;
    for (const Position parent : parents)
      tree_.for_each_child(parent, [&](Position child) { add_to(groups, child); });
    return fold(groups, 1);
  }

 private:
  struct Group {
    std::vector<Position> heads;  // None of them dominates another.
    size_t retained_bytes = 0;
  };
  struct Groups {
    std::unordered_map<TypeId, Group> by_class;
    std::vector<Group> standalone;
  };

  void add_to(Groups& groups, Position position) const {
    const size_t bytes = tree_.retained_bytes(position);
    Group& group = percent_of(bytes, tree_.heap_bytes()) >= standalone_percent_
                       ? groups.standalone.emplace_back()
                       : groups.by_class[graph_.type_of(tree_.vertex(position))];
    group.heads.push_back(position);
    group.retained_bytes += bytes;
  }

  std::vector<RetainedNode> fold(Groups& groups, uint32_t depth) {
    std::vector<RetainedNode> nodes;
    const auto fold_if_large = [&](Group& group) {
      if (percent_of(group.retained_bytes, tree_.heap_bytes()) >= limits_.min_percent)
        nodes.push_back(fold(std::move(group), depth));
    };
    std::ranges::for_each(groups.standalone, fold_if_large);
    for (auto& [type, group] : groups.by_class) fold_if_large(group);
    std::ranges::sort(nodes, [](const RetainedNode& a, const RetainedNode& b) {
      return std::pair{b.retained_bytes, a.address} < std::pair{a.retained_bytes, b.address};
    });
    return nodes;
  }

  RetainedNode fold(Group group, uint32_t depth) {
    const Position largest = *std::ranges::max_element(
        group.heads, {}, [&](Position head) { return tree_.retained_bytes(head); });
    const Vertex example = tree_.vertex(largest);
    RetainedNode node{.address = graph_.address_of(example),
                      .retained_bytes = group.retained_bytes};
    if (group.heads.size() == 1)
      node.held_by = graph_.describe_edge(tree_.vertex(tree_.parent(largest)), example);

    const TypeId type = graph_.type_of(example);
    const bool forms_chains = !graph_.is_mirror(example);
    Groups below;
    for (std::vector<Position> members = std::move(group.heads); !members.empty();) {
      const Position member = members.back();
      members.pop_back();
      ++node.objects;
      node.shallow_bytes += graph_.size_of(tree_.vertex(member));
      tree_.for_each_child(member, [&](Position child) {
        if (forms_chains && graph_.type_of(tree_.vertex(child)) == type) {
          members.push_back(child);
        } else if (depth < limits_.depth) {
          add_to(below, child);
        }
      });
    }
    node.description = node.objects == 1 ? graph_.describe(example)
                                         : format("{:L} x {}", node.objects,
                                                  graph_.objects.type_name(node.address));
    node.children = fold(below, depth + 1);
    return node;
  }

  const DominatorTree& tree_;
  const ObjectGraph& graph_;
  RetainedLimits limits_;
  double standalone_percent_;
};

}  // namespace

RetainedNode find_retained(const DominatorTree& tree, RetainedLimits limits) {
  return {.description = "all reachable objects",
          .objects = tree.object_count(),
          .retained_bytes = tree.heap_bytes(),
          .children = Folder{tree, limits, kStandalonePercent}.fold_below({&kTop, 1})};
}

std::vector<RetainedNode> fold_children(const DominatorTree& tree,
                                        std::span<const Position> parents, RetainedLimits limits) {
  return Folder{tree, limits, kNeverStandalone}.fold_below(parents);
}

}  // namespace bromo::inspect
