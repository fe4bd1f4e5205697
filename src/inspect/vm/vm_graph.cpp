#include "inspect/vm/vm_graph.h"

#include "base/format.h"
#include "inspect/vm/locals.h"

namespace bromo::inspect {

using heapwalk::RootKind;

VmGraph::VmGraph(heapwalk::Snapshot& snapshot, heapwalk::ObjectReader& reader,
                 const heapwalk::ObjectSet& reachable)
    : ObjectGraph{reader}, snapshot_{snapshot}, reachable_{reachable}, objects_(1) {
  uint32_t count = 1;
  first_vertices_.reserve(reachable.words().size());
  for (const uint64_t word : reachable.words()) {
    first_vertices_.push_back(Vertex{count});
    count += std::popcount(word);
  }
  objects_.reserve(count);
  reachable.for_each([&](Ref each) { objects_.push_back(each); });
  for (const heapwalk::Root& root : snapshot.roots)
    roots.push_back({vertex_of(root.object), root.kind});
}

Vertex VmGraph::vertex_of(Ref reference) const {
  if (!reachable_.covers(reference) || !reachable_.contains(reference)) {
    reference = snapshot_.heap.resolve(reference);
    if (reference.is_null() || !reachable_.contains(reference)) return kSuperRoot;
  }
  const size_t bit = (reference.offset() - kHeapOffset) / kFinestAlignment;
  const size_t word = bit / HeapBitmap::kBitsPerWord;
  const uint64_t below = (uint64_t{1} << (bit % HeapBitmap::kBitsPerWord)) - 1;
  return Vertex{raw(first_vertices_[word]) + std::popcount(reachable_.words()[word] & below)};
}

Vertex VmGraph::vertex_at(Address reference) const {
  return reference == 0 ? kSuperRoot : vertex_of(Ref::at(reference));
}

TypeId VmGraph::type_of(Vertex vertex) const {
  return TypeId{raw(objects_[vertex].header().class_id())};
}

size_t VmGraph::size_of(Vertex vertex) const { return bromo::size_of(objects_[vertex]); }

bool VmGraph::is_mirror(Vertex vertex) const {
  return class_of(objects_[vertex]).kind == ClassKind::kMirror;
}

void VmGraph::for_each_reference(Vertex object, FunctionRef<void(Vertex)> visit) const {
  snapshot_.heap.for_each_reference(objects_[object], [&](Ref reference) {
    if (const Vertex next = vertex_of(reference); next != kSuperRoot) visit(next);
  });
}

std::string VmGraph::describe_root(size_t index) const {
  const heapwalk::Root& root = snapshot_.roots[index];
  if (root.kind == RootKind::kClass) return kClassRoot;
  if (root.kind == RootKind::kTable) return snapshot_.root_tables[root.owner];
  const heapwalk::ThreadView& thread = snapshot_.threads[root.owner];
  if (root.kind != RootKind::kFrame) return describe_thread_root(root.kind, thread.name, "");

  // The references of an optimized frame are listed with its outermost activation.
  for (size_t depth = root.depth + 1; depth-- > 0;) {
    const heapwalk::StackEntry& entry = thread.stack[depth];
    if (depth != root.depth && !entry.is_inlined()) break;
    for (const Local& local : read_locals(snapshot_, entry)) {
      if (local.object != root.object) continue;
      return local.name + ' ' +
             describe_thread_root(root.kind, thread.name, format_entry(entry.place));
    }
  }
  return describe_thread_root(root.kind, thread.name, format_entry(thread.stack[root.depth].place));
}

}  // namespace bromo::inspect
