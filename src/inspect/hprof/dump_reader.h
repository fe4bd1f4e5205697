#pragma once

#include "inspect/hprof/object_sizes.h"

namespace bromo::inspect {

// Reads the objects of a heap dump, whose ids serve as addresses.
class DumpReader final : public heapwalk::ObjectReader, Immovable {
 public:
  explicit DumpReader(DumpContents parsed);

  // kSuperRoot if no object has that id.
  Vertex vertex_at(Address id) const;
  TypeId type_of(const DumpedObject& object) const {
    return object.is_mirror ? contents.mirror_type : TypeId(object.type);
  }
  size_t size_of(const DumpedObject& object) const { return size_in_vm(contents, layout_, object); }

  Address resolve(Address reference) override;
  size_t size_of(Address object) override;
  Address mirror_of_class(Address object) override;
  std::string type_name(Address object) override;
  std::string mirrored_name(Address object) override;
  bool is_instance(Address object, std::string_view class_name) override;
  void for_each_field(Address object,
                      FunctionRef<void(const heapwalk::FieldValue&)> visit) override;
  std::optional<size_t> array_length(Address object) override;
  void for_each_element(Address array,
                        FunctionRef<bool(size_t index, heapwalk::Value)> visit) override;

  const DumpContents contents;

 private:
  const DumpedObject& object_at(Address id) const { return contents.objects[vertex_at(id)]; }
  const DumpedClass& class_of(Address id) const {
    return contents.class_at(type_of(object_at(id)));
  }

  ObjectLayout layout_;
  // The ids are cut into equal ranges, so that a search is among a few objects only.
  Address lowest_id_;
  int range_shift_ = 0;
  std::vector<Vertex> range_starts_;  // One more than there are ranges.
};

}  // namespace bromo::inspect
