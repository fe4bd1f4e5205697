#include "inspect/hprof/class_linking.h"

#include <algorithm>
#include <unordered_set>

#include "heapwalk/hprof/hprof_format.h"

namespace bromo::inspect {
namespace {

bool is_boot_class(const DumpedClass& type, std::string_view name) {
  return type.loader == 0 && type.name == name;
}

// `super` is linked already, or is null.
void link(DumpedClass& type, const DumpedClass* super, size_t id_bytes) {
  type.super = super;
  if (super != nullptr) {
    type.primitive_bytes = super->primitive_bytes;
    type.reference_count = super->reference_count;
    type.is_weak = super->is_weak;
  }
  type.is_weak |= is_boot_class(type, "java/lang/ref/WeakReference") ||
                  is_boot_class(type, "java/lang/ref/PhantomReference");
  for (const auto& [name, value] : type.fields) {
    if (value.kind == ValueKind::kReference) {
      if (name == "referent" && is_boot_class(type, "java/lang/ref/Reference"))
        type.referent_offset = type.own_data;
      type.reference_offsets.push_back(type.own_data);
      ++type.reference_count;
    } else {
      type.primitive_bytes += size_in_bytes(value.kind);
    }
    type.own_data += heapwalk::hprof::dumped_size(value.kind, id_bytes);
  }
}

}  // namespace

void link_classes(DumpContents& dump) {
  const auto super_of = [&](const DumpedClass& type) {
    const auto found =
        type.super_id == 0 ? dump.types_by_id.end() : dump.types_by_id.find(type.super_id);
    return found == dump.types_by_id.end() ? nullptr : &dump.classes[raw(found->second)];
  };
  std::unordered_set<const DumpedClass*> visited;
  std::unordered_set<const DumpedClass*> linked;
  for (DumpedClass& start : dump.classes) {
    std::vector<DumpedClass*> chain;
    for (DumpedClass* next = &start; next != nullptr && visited.insert(next).second;
         next = super_of(*next))
      chain.push_back(next);
    for (; !chain.empty(); chain.pop_back()) {
      DumpedClass& type = *chain.back();
      type.is_defined &= type.super_id == 0 || linked.contains(super_of(type));
      if (!type.is_defined) continue;
      link(type, super_of(type), dump.id_bytes);
      linked.insert(&type);
      const size_t data = type.primitive_bytes + type.reference_count * dump.id_bytes;
      type.is_defined = !type.instance_data || *type.instance_data == data;
    }
  }

  constexpr std::string_view kMirrorClass = "java/lang/Class";
  const auto found = std::ranges::find_if(
      dump.classes, [&](const DumpedClass& type) { return is_boot_class(type, kMirrorClass); });
  dump.mirror_type = TypeId(found - dump.classes.begin());
  if (found == dump.classes.end()) dump.classes.push_back({.name = kMirrorClass});
}

}  // namespace bromo::inspect
