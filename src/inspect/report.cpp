#include "inspect/report.h"

#include "inspect/output.h"
#include "pages/pages.h"

namespace bromo::inspect {
namespace {

constexpr std::string_view kPage =
#include "inspect/report.html.inc"
    ;

constexpr size_t kSuspectPercent = 10;
constexpr size_t kMostPercent = 80;

const RetainedNode* find_holder(const RetainedNode* node) {
  if (node->children.empty()) return node;
  const RetainedNode& largest = node->children.front();
  const bool holds_most = largest.retained_bytes * 100 >= node->retained_bytes * kMostPercent;
  return holds_most && largest.objects == 1 ? find_holder(&largest) : node;
}

}  // namespace

std::vector<Suspect> find_suspects(const ObjectGraph& graph, const RetainedNode& heap) {
  const ShortestPaths paths{graph};
  std::vector<Suspect> suspects;
  for (const RetainedNode& top : heap.children) {
    if (top.retained_bytes * 100 < heap.retained_bytes * kSuspectPercent) break;
    const RetainedNode& holder = *find_holder(&top);
    suspects.push_back({holder, paths.to(graph.vertex_of(Ref::at(holder.address)))});
  }
  return suspects;
}

std::string to_page(const Report& report, const heapwalk::Caveats& caveats) {
  return pages::fill(kPage, encode_json(report, caveats));
}

}  // namespace bromo::inspect
