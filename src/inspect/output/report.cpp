#include "inspect/output/report.h"

#include "inspect/analyses/class_names.h"

namespace bromo::inspect {
namespace {

constexpr size_t kShownClasses = 15;

void add_landmarks(const RetainedNode& parent, std::vector<Landmark>& landmarks) {
  for (const RetainedNode& node : parent.children) {
    landmarks.push_back({node.address, node.retained_bytes});
    add_landmarks(node, landmarks);
  }
}

std::vector<Landmark> landmarks_of(const Report& report) {
  std::vector<Landmark> landmarks;
  add_landmarks(report.retained, landmarks);
  for (const Suspect& suspect : report.suspects) {
    for (const PathStep& step : suspect.path) landmarks.push_back({step.address, suspect.bytes});
  }
  for (const auto& cycle : report.threads.deadlocks) {
    for (const heapwalk::DeadlockLink& link : cycle)
      landmarks.push_back({link.lock.address, report.retained.retained_bytes});
  }
  return landmarks;
}

}  // namespace

Report make_report(Heap& heap) {
  const DominatorTree tree{heap.graph()};
  Report report{.target = heap.name(),
                .retained = find_retained(tree, kSuspectLimits),
                .classes = heap.histogram(Garbage::kLeftOut).classes,
                .regions = heap.regions(),
                .threads = heap.threads({.unmounted = true})};
  report.classes.resize(std::min(report.classes.size(), kShownClasses));
  for (heapwalk::HistogramRow& row : report.classes) row.name = source_name(row.name);
  report.suspects = find_suspects(tree, report.retained).suspects;
  report.objects = choose_objects(tree, landmarks_of(report));
  return report;
}

}  // namespace bromo::inspect
