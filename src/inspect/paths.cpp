#include "inspect/paths.h"

#include <tsl/robin_map.h>

#include "heapwalk/values.h"
#include "inspect/terminal.h"

namespace bromo::inspect {
namespace {

constexpr Vertex kUnreached = ~Vertex{0};
constexpr size_t kStepsAtEachEnd = 16;
constexpr size_t kVerticesPerNote = 1 << 18;

}  // namespace

ShortestPaths::ShortestPaths(const ObjectGraph& graph)
    : graph_{graph}, previous_(graph.vertex_count(), kUnreached), nearest_first_{kSuperRoot} {
  nearest_first_.reserve(graph.vertex_count());
  size_t done = 0;
  const auto reach = [&](Vertex from, Vertex vertex) {
    if (previous_[vertex] != kUnreached) return;
    previous_[vertex] = from;
    nearest_first_.push_back(vertex);
  };
  // A guess explains only what nothing else does.
  for (const bool takes_guesses : {false, true}) {
    for (const heapwalk::Root& root : graph.snapshot.roots) {
      const bool is_guess = root.kind == heapwalk::RootKind::kGuess;
      if (is_guess == takes_guesses) reach(kSuperRoot, graph.vertex_of(root.object));
    }
    while (done + 1 < nearest_first_.size()) {
      const Vertex from = nearest_first_[++done];
      if (done % kVerticesPerNote == 0) show_progress("Finding paths", done, previous_.size());
      graph.for_each_successor(from, [&](Vertex vertex) { reach(from, vertex); });
    }
  }
}

bool ShortestPaths::continues_chain(Vertex vertex) const {
  return previous_[vertex] != kSuperRoot &&
         &class_of(graph_.object(previous_[vertex])) == &class_of(graph_.object(vertex));
}

std::vector<Path> ShortestPaths::to_objects(FunctionRef<bool(Ref)> is_chosen,
                                            size_t max_count) const {
  struct Way {
    size_t objects;
    size_t first_rank;
  };
  tsl::robin_map<uint64_t, Way> ways;
  // A hash of the classes along each path, in which a chain counts once and a mirror as itself.
  std::vector<uint64_t> shapes(previous_.size());
  for (size_t rank = 1; rank < nearest_first_.size(); ++rank) {
    const Vertex vertex = nearest_first_[rank];
    const Ref object = graph_.object(vertex);
    const bool is_mirror = class_of(object).kind == ClassKind::kMirror;
    uint64_t shape = shapes[previous_[vertex]];
    if (is_mirror || !continues_chain(vertex)) {
      shape = (shape + (is_mirror ? object.bits() : raw(object.header().class_id()))) *
              0x9E3779B97F4A7C15;
      shape ^= shape >> 32;
    }
    shapes[vertex] = shape;
    if (is_chosen(object)) ++ways.try_emplace(shape, Way{0, rank}).first.value().objects;
  }

  std::vector<Way> sorted;
  for (const auto& entry : ways) sorted.push_back(entry.second);
  std::ranges::sort(sorted, [](Way a, Way b) {
    return std::pair{b.objects, a.first_rank} < std::pair{a.objects, b.first_rank};
  });
  std::vector<Path> paths;
  for (const Way way : std::span{sorted}.first(std::min(max_count, sorted.size()))) {
    paths.push_back({way.objects, to(nearest_first_[way.first_rank])});
  }
  return paths;
}

std::vector<PathStep> ShortestPaths::to(Vertex end) const {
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
    const Ref object = graph_.object(vertex);
    steps.push_back({graph_.describe_edge(previous_[vertex], vertex),
                     describe_object(graph_.snapshot.heap, object), object.address(),
                     std::exchange(skipped, 0)});
  }
  return steps;
}

}  // namespace bromo::inspect
