#include "inspect/hprof/dump_graph.h"

#include <algorithm>

#include "inspect/io/terminal.h"

namespace bromo::inspect {

using heapwalk::RootKind;

DumpGraph::DumpGraph(DumpReader& reader, const DumpThreads& threads)
    : ObjectGraph{reader},
      reader_{reader},
      dump_{reader.contents},
      threads_{threads},
      root_details_{dump_.roots} {
  for (const DumpedClass& type : dump_.classes) {
    is_root_class_.push_back(is_never_unloaded(type));
    if (is_root_class_.back()) root_details_.push_back({type.id, RootKind::kClass});
  }
  std::erase_if(root_details_,
                [&](const DumpedRoot& root) { return reader.resolve(root.object) == 0; });
  std::ranges::sort(root_details_, {}, [](const DumpedRoot& root) {
    return std::tuple{root.kind, root.thread, root.detail};
  });
  for (const DumpedRoot& root : root_details_)
    roots.push_back({reader.vertex_at(root.object), root.kind});
}

// HotSpot lists only the boot loader's classes as roots. A path to any other would start with the
// insides of its loader. A hidden class may be unloaded alone.
bool DumpGraph::is_never_unloaded(const DumpedClass& type) const {
  if (type.name.find("+0x") != std::string_view::npos) return false;
  const Address loader = reader_.resolve(type.loader);
  return type.loader == 0 ||
         (loader != 0 && reader_.is_instance(loader, "jdk/internal/loader/BuiltinClassLoader"));
}

void DumpGraph::for_each_reference(Vertex object, FunctionRef<void(Vertex)> visit) const {
  const auto follow = [&](Address id) {
    if (const Vertex next = reader_.vertex_at(id); next != kSuperRoot) visit(next);
  };
  const DumpedObject& holder = dump_.objects[object];
  const DumpedClass& type = dump_.classes[holder.type];
  if (holder.is_mirror) {
    follow(type.super_id);
    for (const DumpedField& field : type.statics) {
      if (field.value.kind == ValueKind::kReference) follow(field.value.bits);
    }
    return;
  }
  if (!is_root_class_[TypeId(holder.type)]) follow(type.id);
  // Such an object has no references, and its data need not be read from the disk.
  if (type.instance_data ? type.reference_count == 0 : type.id == 0) return;

  const ObjectPart part = dump_.part_of(holder);
  if (part.element_kind == ValueKind::kReference) {
    for (ByteReader data{part.data}; !data.is_at_end();) follow(data.number(dump_.id_bytes));
    return;
  }
  std::string_view data = part.data;
  for (const DumpedClass* each = &type; !data.empty();
       data.remove_prefix(each->own_data), each = each->super) {
    for (const uint32_t offset : each->reference_offsets) {
      if (type.is_weak && offset == each->referent_offset) continue;
      follow(ByteReader{data.substr(offset)}.number(dump_.id_bytes));
    }
  }
}

std::string DumpGraph::describe_root(size_t index) const {
  const DumpedRoot& root = root_details_[index];
  if (root.kind == RootKind::kClass) return kClassRoot;
  if (root.kind == RootKind::kTable) return "held by the VM or native code";
  if (root.kind == RootKind::kMonitor) return "locked";
  return describe_thread_root(root.kind, threads_.name_of(root.thread),
                              threads_.place_of(root.thread, root.detail));
}

IndexedVector<Vertex, bool> DumpGraph::find_reachable() const {
  constexpr size_t kObjectsPerNote = 1 << 18;
  IndexedVector<Vertex, bool> is_reached(dump_.objects.size());
  size_t done = 0;
  for (std::vector<Vertex> unfollowed{kSuperRoot}; !unfollowed.empty();) {
    if (++done % kObjectsPerNote == 0)
      show_progress("Finding live objects", done, is_reached.size());
    const Vertex from = unfollowed.back();
    unfollowed.pop_back();
    for_each_successor(from, [&](Vertex next) {
      if (!is_reached[next]) unfollowed.push_back(next);
      is_reached[next] = true;
    });
  }
  return is_reached;
}

}  // namespace bromo::inspect
