#include "inspect/analyses/paths.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <span>

#include "inspect/io/terminal.h"

namespace bromo::inspect {
namespace {

constexpr Vertex kUnreached{UINT32_MAX};
constexpr size_t kStepsAtEachEnd = 16;
constexpr size_t kVerticesPerNote = 1 << 18;

}  // namespace

ShortestPaths::ShortestPaths(const ObjectGraph& graph)
    : graph_{graph}, previous_(raw(graph.vertex_limit()), kUnreached) {
  nearest_first_.reserve(previous_.size());
  const auto reach = [&](Vertex from, Vertex vertex) {
    if (previous_[vertex] != kUnreached) return;
    previous_[vertex] = from;
    nearest_first_.push_back(vertex);
  };
  const auto follow = [&](Vertex from) {
    graph.for_each_successor(from, [&](Vertex vertex) { reach(from, vertex); });
  };
  // The frames of an unmounted virtual thread lie in such an object, and pass like any others.
  TypeFilter stack_chunks{graph, "jdk/internal/vm/StackChunk"};
  std::vector<Vertex> postponed;
  size_t done = 0;
  const auto search_from = [&](heapwalk::Permanence permanence) {
    const bool postpones_stacks = permanence < heapwalk::Permanence::kPassing;
    for (const GraphRoot& root : graph.roots) {
      if (permanence_of(root.kind) == permanence) reach(kSuperRoot, root.vertex);
    }
    if (!postpones_stacks) std::ranges::for_each(std::exchange(postponed, {}), follow);
    for (; done < nearest_first_.size(); ++done) {
      if (done % kVerticesPerNote == 0) show_progress("Finding paths", done, previous_.size());
      const Vertex from = nearest_first_[done];
      if (postpones_stacks && stack_chunks.accepts(from)) {
        postponed.push_back(from);
      } else {
        follow(from);
      }
    }
  };
  using heapwalk::Permanence;
  for (const Permanence each :
       {Permanence::kOfProgram, Permanence::kOfVm, Permanence::kPassing, Permanence::kDoubtful})
    search_from(each);
}

bool ShortestPaths::continues_chain(Vertex vertex) const {
  return previous_[vertex] != kSuperRoot &&
         graph_.type_of(previous_[vertex]) == graph_.type_of(vertex);
}

Paths ShortestPaths::to_objects(FunctionRef<size_t(Vertex)> weight_of, size_t max_count) const {
  struct Way {
    size_t first_rank;
    size_t objects;
    size_t weight;
  };
  tsl::robin_map<uint64_t, Way> ways;
  Paths result{};
  // A hash of the classes along each path, in which a chain counts once and a mirror as itself.
  IndexedVector<Vertex, uint64_t> shapes(previous_.size());
  for (size_t rank = 0; rank < nearest_first_.size(); ++rank) {
    const Vertex vertex = nearest_first_[rank];
    const bool is_mirror = graph_.is_mirror(vertex);
    uint64_t shape = shapes[previous_[vertex]];
    if (is_mirror || !continues_chain(vertex)) {
      shape += is_mirror ? graph_.address_of(vertex) : uint64_t{raw(graph_.type_of(vertex))} + 1;
      shape *= 0x9E3779B97F4A7C15;
      shape ^= shape >> 32;
    }
    shapes[vertex] = shape;
    const size_t weight = weight_of(vertex);
    if (weight == 0) continue;
    Way& way = ways.try_emplace(shape, Way{rank}).first.value();
    ++way.objects;
    way.weight += weight;
    ++result.objects;
  }

  std::vector<Way> sorted;
  for (const auto& entry : ways) sorted.push_back(entry.second);
  std::ranges::sort(sorted, [](Way a, Way b) {
    return std::pair{b.weight, a.first_rank} < std::pair{a.weight, b.first_rank};
  });
  for (const Way way : std::span{sorted}.first(std::min(max_count, sorted.size()))) {
    result.paths.push_back({way.objects, way.weight, to(nearest_first_[way.first_rank])});
  }
  return result;
}

std::vector<PathStep> ShortestPaths::to(Vertex end) const {
  if (previous_[end] == kUnreached) return {};
  std::vector<Vertex> vertices;
  for (Vertex vertex = end; vertex != kSuperRoot; vertex = previous_[vertex])
    vertices.push_back(vertex);
  std::ranges::reverse(vertices);

  std::vector<PathStep> steps;
  size_t skipped = 0;
  for (size_t i = 0; i < vertices.size(); ++i) {
    const Vertex vertex = vertices[i];
    const bool is_inside_chain = i >= 2 && i + 1 < vertices.size() &&
                                 continues_chain(vertices[i - 1]) && continues_chain(vertex) &&
                                 continues_chain(vertices[i + 1]);
    if (is_inside_chain ||
        (steps.size() >= kStepsAtEachEnd && i + kStepsAtEachEnd < vertices.size())) {
      ++skipped;
      continue;
    }
    steps.push_back({graph_.describe_edge(previous_[vertex], vertex), graph_.describe(vertex),
                     graph_.address_of(vertex), std::exchange(skipped, 0)});
  }
  return steps;
}

}  // namespace bromo::inspect
