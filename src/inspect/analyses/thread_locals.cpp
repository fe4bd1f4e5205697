#include "inspect/analyses/thread_locals.h"

#include <map>
#include <set>

namespace bromo::inspect {
namespace {

struct Entry {
  Position position;
  Position map;  // A thread's.
  TypeId value_type;
};

std::map<Vertex, std::vector<Entry>> find_entries_by_key(const DominatorTree& tree) {
  const ObjectGraph& graph = tree.graph;
  heapwalk::ObjectReader& reader = graph.objects;
  const auto reachable_field = [&](Address entry, const char* name) {
    return tree.vertex(tree.position_at(reader.object_field(entry, name)));
  };
  TypeFilter maps{graph, "java/lang/ThreadLocal$ThreadLocalMap"};
  // A value may hold an unstarted thread, whose map is then counted with that value.
  IndexedVector<Position, bool> is_in_map(tree.object_count() + 1);
  std::map<Vertex, std::vector<Entry>> by_key;
  tree.for_each_object([&](Position object) {
    is_in_map[object] = is_in_map[tree.parent(object)];
    if (is_in_map[object] || !maps.accepts(tree.vertex(object))) return;
    is_in_map[object] = true;
    const Address table = reader.object_field(graph.address_of(tree.vertex(object)), "table");
    if (table == 0 || !reader.array_length(table)) return;
    reader.for_each_element(table, [&](size_t /*index*/, heapwalk::Value element) {
      const Address entry =
          element.kind == ValueKind::kReference ? reader.resolve(element.bits) : 0;
      if (const Vertex value = reachable_field(entry, "value");
          value != kSuperRoot && tree.position_at(entry) != kTop)
        by_key[reachable_field(entry, "referent")].push_back(
            {tree.position_at(entry), object, graph.type_of(value)});
      return true;
    });
  });
  return by_key;
}

ThreadLocalUse add_up(const DominatorTree& tree, Vertex key, const std::vector<Entry>& entries) {
  ThreadLocalUse use{key};
  std::set<Position> maps;
  for (const Entry& entry : entries) {
    maps.insert(entry.map);
    use.entries.push_back(entry.position);
    use.retained_bytes += tree.retained_bytes(entry.position);
  }
  use.threads = maps.size();
  return use;
}

}  // namespace

std::vector<ThreadLocalUse> find_thread_locals(const DominatorTree& tree) {
  std::vector<ThreadLocalUse> uses;
  std::map<TypeId, std::vector<Entry>> by_value_type;
  for (const auto& [key, entries] : find_entries_by_key(tree)) {
    if (key != kSuperRoot && entries.size() > 1) {
      uses.push_back(add_up(tree, key, entries));
    } else {
      for (const Entry& entry : entries) by_value_type[entry.value_type].push_back(entry);
    }
  }
  for (const auto& [type, entries] : by_value_type)
    uses.push_back(add_up(tree, kSuperRoot, entries));
  return uses;
}

}  // namespace bromo::inspect
