#include "inspect/dominators.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

namespace bromo::inspect {
namespace {

using Graph = std::vector<std::vector<uint32_t>>;

Dominators dominators_of(const Graph& graph) {
  return find_dominators(graph.size(), [&](uint32_t vertex, FunctionRef<void(uint32_t)> visit) {
    for (const uint32_t next : graph[vertex]) visit(next);
  });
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
    const Dominators tree = dominators_of(graph);
    RC_ASSERT(tree.vertex.size() == reached_without(graph, kCount).size());
    for (uint32_t position = 1; position < tree.vertex.size(); ++position) {
      std::set<uint32_t> above;
      for (uint32_t next = position; next != 0; next = tree.parent[next])
        above.insert(tree.vertex[next]);
      for (uint32_t other = 1; other < kCount; ++other) {
        RC_ASSERT(above.contains(other) !=
                  reached_without(graph, other).contains(tree.vertex[position]));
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
  const Dominators tree = dominators_of(graph);
  for (uint32_t position = 1; position < tree.vertex.size(); ++position) {
    const uint32_t vertex = tree.vertex[position];
    ASSERT_EQ(tree.vertex[tree.parent[position]], vertex <= kLength ? vertex - 1 : 0);
  }
}

}  // namespace
}  // namespace bromo::inspect
