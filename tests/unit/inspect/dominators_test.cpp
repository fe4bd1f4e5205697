#include "inspect/analyses/dominators.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>
#include <set>
#include <span>

namespace bromo::inspect {
namespace {

using Graph = std::vector<std::vector<uint32_t>>;

// For each vertex that is reached, its immediate dominator.
std::map<uint32_t, uint32_t> dominators_of(const Graph& graph) {
  const Dominators tree =
      find_dominators(Vertex(graph.size()), [&](Vertex vertex, FunctionRef<void(Vertex)> visit) {
        for (const uint32_t next : graph[raw(vertex)]) visit(Vertex{next});
      });
  std::map<uint32_t, uint32_t> parents;
  for (Position next = kTop + 1; next < tree.vertex.end_id(); ++next)
    parents[raw(tree.vertex[next])] = raw(tree.vertex[tree.parent[next]]);
  return parents;
}

std::set<uint32_t> reached_without(const Graph& graph, uint32_t removed) {
  std::set<uint32_t> reached;
  for (std::vector<uint32_t> open{0}; !open.empty();) {
    const uint32_t vertex = open.back();
    open.pop_back();
    if (vertex == removed || !reached.insert(vertex).second) continue;
    open.insert(open.end(), graph[vertex].begin(), graph[vertex].end());
  }
  return reached;
}

TEST(Dominators, AreTheVerticesWithoutWhichOneIsNotReached) {
  constexpr uint32_t kCount = 14;
  EXPECT_TRUE(rc::check([](const std::vector<uint16_t>& edges) {
    Graph graph(kCount);
    for (const uint16_t edge : std::span{edges}.first(std::min<size_t>(edges.size(), 36))) {
      graph[edge % kCount].push_back(edge / kCount % kCount);
    }
    const std::map<uint32_t, uint32_t> parents = dominators_of(graph);
    RC_ASSERT(parents.size() + 1 == reached_without(graph, kCount).size());
    for (const auto& entry : parents) {
      const uint32_t vertex = entry.first;
      std::set<uint32_t> above;
      for (uint32_t next = vertex; next != 0; next = parents.at(next)) above.insert(next);
      for (uint32_t other = 1; other < kCount; ++other) {
        RC_ASSERT(above.contains(other) != reached_without(graph, other).contains(vertex));
      }
    }
  }));
}

TEST(Dominators, OfALongListWhoseItemsAnArrayAlsoHolds) {
  constexpr uint32_t kLength = 100'000;
  constexpr uint32_t kArray = 2 * kLength + 1;
  Graph graph(kArray + 1);
  graph[0] = {kArray, 1};
  for (uint32_t node = 1; node <= kLength; ++node) {
    graph[node].push_back(kLength + node);
    if (node < kLength) graph[node].push_back(node + 1);
    graph[kArray].push_back(kLength + node);
  }
  for (const auto& [vertex, parent] : dominators_of(graph)) {
    ASSERT_EQ(parent, vertex <= kLength ? vertex - 1 : 0);
  }
}

}  // namespace
}  // namespace bromo::inspect
