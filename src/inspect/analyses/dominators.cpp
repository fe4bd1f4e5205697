// Lengauer and Tarjan's algorithm with path compression, and without recursion: heaps have chains
// of millions. The simpler semi-NCA is quadratic on a linked list whose items an array also holds.
#include "inspect/analyses/dominators.h"

#include <utility>

#include "inspect/io/terminal.h"

namespace bromo::inspect {
namespace {

enum class EdgeIndex : uint32_t {};

constexpr Position kNoPosition{UINT32_MAX};
constexpr EdgeIndex kNoEdge{UINT32_MAX};

class DominatorSearch {
 public:
  DominatorSearch(Vertex vertex_limit, Successors successors) {
    number_vertices(vertex_limit, successors);
    semi_.reserve(vertex_.size());
    while (semi_.size() < vertex_.size()) semi_.push_back(semi_.end_id());
    label_ = semi_;
    dominator_.resize(vertex_.size());
  }

  Dominators run() {
    const size_t count = vertex_.size();
    // The positions that have a given semidominator, chained through `dominator_` until that is
    // set.
    IndexedVector<Position, Position> buckets(count, kNoPosition);
    for (first_linked_ = vertex_.end_id();; --first_linked_) {
      const Position next = first_linked_ - 1;
      if (raw(next) % kStepsPerNote == 0)
        show_progress("Finding dominators", count - raw(next), count);
      for (Position member = buckets[next]; member != kNoPosition;) {
        const Position least = evaluate(member);
        member = std::exchange(dominator_[member], semi_[least] < next ? least : next);
      }
      if (next == kTop) break;
      Position semi = ancestor_[next];
      for (EdgeIndex edge = first_edge_[next]; edge != kNoEdge; edge = edges_[edge].next) {
        semi = std::min(semi, semi_[evaluate(edges_[edge].from)]);
      }
      semi_[next] = semi;
      dominator_[next] = std::exchange(buckets[semi], next);
    }
    for (Position next = kTop + 1; next < vertex_.end_id(); ++next) {
      if (dominator_[next] != semi_[next]) dominator_[next] = dominator_[dominator_[next]];
    }
    return {std::move(vertex_), std::move(dominator_)};
  }

 private:
  static constexpr uint32_t kStepsPerNote = 1 << 18;

  // An edge that is not in the depth-first tree, in a list of the edges with the same end.
  struct Edge {
    Position from;
    EdgeIndex next;
  };

  void number_vertices(Vertex limit, Successors successors) {
    IndexedVector<Vertex, Position> positions(raw(limit), kNoPosition);
    vertex_.reserve(raw(limit));
    ancestor_.reserve(raw(limit));
    first_edge_.reserve(raw(limit));

    std::vector<std::pair<Position, Vertex>> unfollowed{{kTop, kSuperRoot}};
    while (!unfollowed.empty()) {
      const auto [from, vertex] = unfollowed.back();
      unfollowed.pop_back();
      if (const Position to = positions[vertex]; to != kNoPosition) {
        if (edges_.end_id() == kNoEdge) fail("the heap has too many references for this command");
        edges_.push_back({from, std::exchange(first_edge_[to], edges_.end_id())});
        continue;
      }
      const Position position = positions[vertex] = vertex_.end_id();
      if (raw(position) % kStepsPerNote == 0)
        show_progress("Following references", raw(position), raw(limit));
      vertex_.push_back(vertex);
      ancestor_.push_back(from);
      first_edge_.push_back(kNoEdge);
      successors(vertex, [&](Vertex next) { unfollowed.emplace_back(position, next); });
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

  IndexedVector<Position, Vertex> vertex_;
  // The parent in the depth-first tree, until its path is compressed.
  IndexedVector<Position, Position> ancestor_;
  IndexedVector<Position, EdgeIndex> first_edge_;
  IndexedVector<Position, Position> semi_;
  IndexedVector<Position, Position> label_;
  IndexedVector<Position, Position> dominator_;

  IndexedVector<EdgeIndex, Edge> edges_;
  Position first_linked_ = kTop;
  std::vector<Position> path_;
};

}  // namespace

Dominators find_dominators(Vertex vertex_limit, Successors successors) {
  return DominatorSearch{vertex_limit, successors}.run();
}

}  // namespace bromo::inspect
