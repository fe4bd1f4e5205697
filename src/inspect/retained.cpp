// Each object joins one group at most, so folding takes linear time.
#include "inspect/retained.h"

#include <tsl/robin_map.h>

#include "base/format.h"
#include "heapwalk/values.h"
#include "inspect/dominators.h"

namespace bromo::inspect {
namespace {

using Position = uint32_t;

// A single object that retains this much is not grouped with others.
constexpr double kStandaloneShare = 0.02;

class Folder {
 public:
  Folder(const ObjectGraph& graph, RetainedLimits limits)
      : graph_{graph},
        tree_{find_dominators(graph.vertex_count(),
                              [&](Vertex vertex, FunctionRef<void(Vertex)> visit) {
                                graph.for_each_successor(vertex, visit);
                              })},
        retained_(tree_.vertex.size()),
        first_child_(tree_.vertex.size()),
        next_sibling_(tree_.vertex.size()),
        limits_{limits} {
    for (auto next = static_cast<Position>(retained_.size()); --next > 0;) {
      retained_[next] += size_of(object_at(next));
      retained_[tree_.parent[next]] += retained_[next];
      next_sibling_[next] = std::exchange(first_child_[tree_.parent[next]], next);
    }
  }

  RetainedNode fold_all() {
    Groups top;
    for_each_child(0, [&](Position child) { add_to(top, child); });
    return {"all reachable objects", "", 0, retained_.size() - 1, 0, retained_[0], fold(top, 1)};
  }

 private:
  struct Group {
    std::vector<Position> heads;  // None of them dominates another.
    size_t retained_bytes = 0;
  };
  // By class id, or by the reference of an object that stands alone; the two never meet.
  using Groups = tsl::robin_map<uint32_t, Group>;

  Ref object_at(Position position) const { return graph_.object(tree_.vertex[position]); }
  double share_of(size_t bytes) const {
    return static_cast<double>(bytes) / static_cast<double>(retained_[0]);
  }

  template <typename Visit>
  void for_each_child(Position parent, Visit visit) const {
    for (Position child = first_child_[parent]; child != 0; child = next_sibling_[child])
      visit(child);
  }

  void add_to(Groups& groups, Position position) const {
    const Ref object = object_at(position);
    const bool stands_alone = share_of(retained_[position]) >= kStandaloneShare;
    Group& group = groups[stands_alone ? object.bits() : raw(object.header().class_id())];
    group.heads.push_back(position);
    group.retained_bytes += retained_[position];
  }

  std::vector<RetainedNode> fold(Groups& groups, uint32_t depth) {
    std::vector<RetainedNode> nodes;
    for (auto entry = groups.begin(); entry != groups.end(); ++entry) {
      if (share_of(entry->second.retained_bytes) >= limits_.min_share) {
        nodes.push_back(fold(std::move(entry.value()), depth));
      }
    }
    std::ranges::sort(nodes, [](const RetainedNode& a, const RetainedNode& b) {
      return std::pair{b.retained_bytes, a.address} < std::pair{a.retained_bytes, b.address};
    });
    return nodes;
  }

  RetainedNode fold(Group group, uint32_t depth) {
    const Position largest =
        *std::ranges::max_element(group.heads, {}, [&](Position p) { return retained_[p]; });
    const Ref example = object_at(largest);
    const Class& type = class_of(example);
    RetainedNode node{.address = example.address(), .retained_bytes = group.retained_bytes};
    if (group.heads.size() == 1) {
      node.held_by =
          graph_.describe_edge(tree_.vertex[tree_.parent[largest]], tree_.vertex[largest]);
    }

    Groups below;
    for (std::vector<Position> members = std::move(group.heads); !members.empty();) {
      const Position member = members.back();
      members.pop_back();
      ++node.objects;
      node.shallow_bytes += size_of(object_at(member));
      for_each_child(member, [&](Position child) {
        if (&class_of(object_at(child)) == &type && type.kind != ClassKind::kMirror) {
          members.push_back(child);
        } else if (depth < limits_.depth) {
          add_to(below, child);
        }
      });
    }
    node.description = node.objects == 1
                           ? describe_object(graph_.snapshot.heap, example)
                           : format("{:L} x {}", node.objects, heapwalk::type_name(type));
    node.children = fold(below, depth + 1);
    return node;
  }

  const ObjectGraph& graph_;
  Dominators tree_;
  std::vector<size_t> retained_;  // These three are by position; 0 ends a list.
  std::vector<Position> first_child_;
  std::vector<Position> next_sibling_;
  RetainedLimits limits_;
};

}  // namespace

RetainedNode find_retained(const ObjectGraph& graph, RetainedLimits limits) {
  return Folder{graph, limits}.fold_all();
}

}  // namespace bromo::inspect
