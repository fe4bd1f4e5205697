#include "inspect/analyses/object_graph.h"

#include <algorithm>

#include "base/format.h"

namespace bromo::inspect {

void ObjectGraph::for_each_successor(Vertex vertex, FunctionRef<void(Vertex)> visit) const {
  if (vertex != kSuperRoot) return for_each_reference(vertex, visit);
  for (const GraphRoot& root : roots) visit(root.vertex);
}

std::string ObjectGraph::describe_edge(Vertex from, Vertex to) const {
  if (from == kSuperRoot) {
    const auto root = std::ranges::find(roots, to, &GraphRoot::vertex);
    return root == roots.end() ? "" : describe_root(root - roots.begin());
  }
  const Address holder = address_of(from);
  const auto leads_there = [&](heapwalk::Value value) {
    return value.kind == ValueKind::kReference && vertex_at(value.bits) == to;
  };
  std::string name;
  if (objects.array_length(holder)) {
    objects.for_each_element(holder, [&](size_t index, heapwalk::Value element) {
      if (leads_there(element)) name = format("[{}]", index);
      return name.empty() && element.kind == ValueKind::kReference;
    });
  }
  objects.for_each_field(holder, [&](const heapwalk::FieldValue& field) {
    if (name.empty() && leads_there(field.value))
      name = format("{}{}", field.is_static ? "static " : "", field.name);
  });
  if (!name.empty() || !is_mirror(to)) return name;
  if (objects.mirror_of_class(holder) == address_of(to)) return "<its class>";
  return is_mirror(from) ? "<a related class>" : "";
}

std::string describe_thread_root(heapwalk::RootKind kind, std::string_view thread,
                                 std::string_view place) {
  using enum heapwalk::RootKind;
  const std::string owner = format("thread \"{}\"", thread);
  switch (kind) {
    case kThread: return "a live thread";
    case kMonitor: return "locked by " + owner;
    case kHandle: return "held by the VM or native code for " + owner;
    case kGuess: return "probably in the newest frame of " + owner;
    default: return format("in {} of {}", place, owner);
  }
}

TypeFilter::TypeFilter(const ObjectGraph& graph, const char* class_name)
    : TypeFilter{graph, [&graph, class_name](Address object) {
                   return graph.objects.is_instance(object, class_name);
                 }} {}

bool TypeFilter::accepts(Vertex vertex) {
  const TypeId type = graph_.type_of(vertex);
  if (type >= verdicts_.end_id()) verdicts_.resize(raw(type) + 1);
  if (!verdicts_[type]) verdicts_[type] = test_(graph_.address_of(vertex));
  return *verdicts_[type];
}

}  // namespace bromo::inspect
