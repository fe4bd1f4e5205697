#include "inspect/hprof/dump_reader.h"

#include <algorithm>

#include "inspect/analyses/class_names.h"

namespace bromo::inspect {

DumpReader::DumpReader(DumpContents parsed)
    : contents{std::move(parsed)},
      layout_{infer_layout(contents)},
      lowest_id_{contents.objects[Vertex{1}].id} {
  const auto& objects = contents.objects;
  while ((objects.back().id - lowest_id_) >> range_shift_ > objects.size() / 2) ++range_shift_;
  for (uint32_t index = 1; index < objects.size(); ++index)
    range_starts_.resize(((objects[Vertex{index}].id - lowest_id_) >> range_shift_) + 1,
                         Vertex{index});
  range_starts_.push_back(objects.end_id());
}

Vertex DumpReader::vertex_at(Address id) const {
  const size_t range = (id - lowest_id_) >> range_shift_;
  if (id < lowest_id_ || range >= range_starts_.size() - 1) return kSuperRoot;
  const DumpedObject* first = contents.objects.data();
  const DumpedObject* end = first + raw(range_starts_[range + 1]);
  const DumpedObject* found =
      std::ranges::lower_bound(first + raw(range_starts_[range]), end, id, {}, &DumpedObject::id);
  return found != end && found->id == id ? Vertex(found - first) : kSuperRoot;
}

Address DumpReader::resolve(Address reference) { return object_at(reference).id; }

size_t DumpReader::size_of(Address object) { return size_of(object_at(object)); }

Address DumpReader::mirror_of_class(Address object) { return resolve(class_of(object).id); }

std::string DumpReader::type_name(Address object) {
  return source_name(external_name(class_of(object).name));
}

std::string DumpReader::mirrored_name(Address object) {
  const DumpedObject& mirror = object_at(object);
  return mirror.is_mirror ? source_name(external_name(contents.classes[mirror.type].name)) : "";
}

bool DumpReader::is_instance(Address object, std::string_view class_name) {
  for (const DumpedClass* each = &class_of(object); each != nullptr; each = each->super) {
    if (each->name == class_name) return each->loader == 0;
  }
  return false;
}

void DumpReader::for_each_field(Address object,
                                FunctionRef<void(const heapwalk::FieldValue&)> visit) {
  const DumpedObject& holder = object_at(object);
  const DumpedClass& type = contents.classes[holder.type];
  if (holder.is_mirror) {
    for (const auto& [name, value] : type.statics) visit({name, !name.starts_with('<'), value});
    return;
  }
  if (!type.instance_data) return;
  std::vector<const DumpedClass*> chain;
  for (const DumpedClass* each = &type; each != nullptr; each = each->super) chain.push_back(each);
  std::string_view data = contents.part_of(holder).data;
  for (; !chain.empty(); chain.pop_back()) {
    ByteReader own{data.substr(data.size() - chain.back()->own_data)};
    data.remove_suffix(chain.back()->own_data);
    for (const auto& [name, declared] : chain.back()->fields)
      visit({name, false, contents.take_value(own, declared.kind)});
  }
}

std::optional<size_t> DumpReader::array_length(Address object) {
  const ObjectPart part = contents.part_of(object_at(object));
  return part.element_kind ? std::optional<size_t>{part.length} : std::nullopt;
}

void DumpReader::for_each_element(Address array, FunctionRef<bool(size_t, heapwalk::Value)> visit) {
  const ObjectPart part = contents.part_of(object_at(array));
  ByteReader data{part.data};
  for (size_t index = 0; index < part.length; ++index) {
    if (!visit(index, contents.take_value(data, *part.element_kind))) return;
  }
}

}  // namespace bromo::inspect
