#include "inspect/object_graph.h"

#include "base/format.h"
#include "heapwalk/values.h"
#include "inspect/locals.h"

namespace bromo::inspect {

using heapwalk::RootKind;

ObjectGraph::ObjectGraph(heapwalk::Snapshot& source, const heapwalk::ObjectSet& reachable)
    : snapshot{source}, reachable_{reachable}, objects_{Ref{}} {
  Vertex next = 1;
  first_vertices_.reserve(reachable.words().size());
  for (const uint64_t word : reachable.words()) {
    first_vertices_.push_back(next);
    next += std::popcount(word);
  }
  objects_.reserve(next);
  reachable.for_each([&](Ref each) { objects_.push_back(each); });
}

std::string ObjectGraph::describe_root(const heapwalk::Root& root) const {
  if (root.kind == RootKind::kClass) return "never unloaded";
  if (root.kind == RootKind::kTable) return snapshot.root_tables[root.owner];
  const heapwalk::ThreadView& thread = snapshot.threads[root.owner];
  const std::string owner = format("thread \"{}\"", thread.name);
  switch (root.kind) {
    case RootKind::kThread: return "a live thread";
    case RootKind::kMonitor: return "locked by " + owner;
    case RootKind::kHandle: return "held by the VM or native code for " + owner;
    case RootKind::kGuess: return "probably in the newest frame of " + owner;
    default: break;
  }
  // The references of an optimized frame are listed with its outermost activation.
  for (size_t depth = root.depth + 1; depth-- > 0;) {
    const heapwalk::StackEntry& entry = thread.stack[depth];
    if (depth != root.depth && !entry.is_inlined()) break;
    for (const Local& local : read_locals(snapshot, entry)) {
      if (local.object != root.object) continue;
      return format("{} in {} of {}", local.name, format_entry(entry.place), owner);
    }
  }
  return format("in {} of {}", format_entry(thread.stack[root.depth].place), owner);
}

std::string ObjectGraph::describe_edge(Vertex from, Vertex to) const {
  if (from == kSuperRoot) {
    const auto root = std::ranges::find(snapshot.roots, object(to), &heapwalk::Root::object);
    return root == snapshot.roots.end() ? "" : describe_root(*root);
  }
  const Ref holder = object(from);
  const Class& type = class_of(holder);
  const auto leads_there = [&](size_t offset) {
    return vertex_of(holder.field<Ref>(offset)) == to;
  };
  if (type.kind == ClassKind::kReferenceArray) {
    for (int32_t index = 0; index < holder.array_length(); ++index) {
      if (leads_there(kArrayElementsOffset + index * sizeof(Ref))) return format("[{}]", index);
    }
  }

  std::string name;
  const auto try_field = [&](const Field& field) {
    if (name.empty() && field.kind == ValueKind::kReference && leads_there(field.offset)) {
      name = format("{}{}", field.is_static() ? "static " : "", field.name->text());
    }
  };
  if (type.kind == ClassKind::kMirror) {
    for (const Field& field : class_from_mirror(holder).fields) {
      if (field.is_static()) try_field(field);
    }
  }
  heapwalk::for_each_instance_field(type, try_field);
  if (!name.empty() || class_of(object(to)).kind != ClassKind::kMirror) return name;
  if (vertex_of(type.mirror) == to) return "<its class>";
  return type.kind == ClassKind::kMirror ? "<a related class>" : "";
}

}  // namespace bromo::inspect
