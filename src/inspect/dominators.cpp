// Lengauer and Tarjan's algorithm with path compression, and without recursion: heaps have chains
// of millions. The simpler semi-NCA is quadratic on a linked list whose items an array also holds.
#include "inspect/dominators.h"

#include <numeric>

#include "inspect/terminal.h"

namespace bromo::inspect {
namespace {

using Position = uint32_t;
constexpr Position kNone = ~Position{0};

class DominatorSearch {
 public:
  DominatorSearch(uint32_t vertex_count, Successors successors) {
    number_vertices(vertex_count, successors);
    semi_.resize(vertex_.size());
    std::iota(semi_.begin(), semi_.end(), 0);
    label_ = semi_;
    dominator_.resize(vertex_.size());
  }

  Dominators run() {
    const auto count = static_cast<Position>(vertex_.size());
    // Those whose semidominator a position is, chained through `dominator_` until it is set.
    std::vector<Position> buckets(count, kNone);
    for (Position next = count; next-- > 0;) {
      if (next % kStepsPerNote == 0) show_progress("Finding dominators", count - next, count);
      first_linked_ = next + 1;
      for (Position member = buckets[next]; member != kNone;) {
        const Position least = evaluate(member);
        member = std::exchange(dominator_[member], semi_[least] < next ? least : next);
      }
      if (next == 0) break;
      Position semi = ancestor_[next];
      for (uint32_t edge = first_edge_[next]; edge != kNone; edge = edges_[edge].next) {
        semi = std::min(semi, semi_[evaluate(edges_[edge].from)]);
      }
      semi_[next] = semi;
      dominator_[next] = std::exchange(buckets[semi], next);
    }
    for (Position next = 1; next < count; ++next) {
      if (dominator_[next] != semi_[next]) dominator_[next] = dominator_[dominator_[next]];
    }
    return {std::move(vertex_), std::move(dominator_)};
  }

 private:
  static constexpr uint32_t kStepsPerNote = 1 << 18;

  // One that is not in the depth-first tree, in a list of those with the same end.
  struct Edge {
    Position from;
    uint32_t next;
  };

  void number_vertices(uint32_t vertex_count, Successors successors) {
    std::vector<Position> positions(vertex_count, kNone);
    for (auto* array : {&vertex_, &ancestor_, &first_edge_}) array->reserve(vertex_count);
    const auto add_edge = [&](Position from, Position to) {
      edges_.push_back({from, std::exchange(first_edge_[to], edges_.size())});
    };

    std::vector<std::pair<Position, uint32_t>> unfollowed{{0, 0}};
    while (!unfollowed.empty()) {
      const auto [from, vertex] = unfollowed.back();
      unfollowed.pop_back();
      if (positions[vertex] != kNone) {
        add_edge(from, positions[vertex]);
        continue;
      }
      const auto position = positions[vertex] = static_cast<Position>(vertex_.size());
      if (position % kStepsPerNote == 0)
        show_progress("Following references", position, vertex_count);
      vertex_.push_back(vertex);
      ancestor_.push_back(from);
      first_edge_.push_back(kNone);
      successors(vertex, [&](uint32_t next) { unfollowed.emplace_back(position, next); });
    }
  }

  // Among the linked positions on the way up from `start`, the one with the least semidominator.
  Position evaluate(Position start) {
    if (start < first_linked_) return start;
    for (Position next = start; ancestor_[next] >= first_linked_; next = ancestor_[next]) {
      path_.push_back(next);
    }
    for (; !path_.empty(); path_.pop_back()) {
      const Position next = path_.back();
      const Position above = ancestor_[next];
      if (semi_[label_[above]] < semi_[label_[next]]) label_[next] = label_[above];
      ancestor_[next] = ancestor_[above];
    }
    return label_[start];
  }

  // All by position.
  std::vector<uint32_t> vertex_;
  std::vector<Position> ancestor_;  // The parent in the depth-first tree, until it is compressed.
  std::vector<uint32_t> first_edge_;
  std::vector<Position> semi_;
  std::vector<Position> label_;
  std::vector<Position> dominator_;

  std::vector<Edge> edges_;
  Position first_linked_ = 0;
  std::vector<Position> path_;
};

}  // namespace

Dominators find_dominators(uint32_t vertex_count, Successors successors) {
  return DominatorSearch{vertex_count, successors}.run();
}

}  // namespace bromo::inspect
