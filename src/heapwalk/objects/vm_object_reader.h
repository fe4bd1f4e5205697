#pragma once

#include "heapwalk/objects/heap_reader.h"
#include "heapwalk/objects/object_reader.h"

namespace bromo::heapwalk {

// From the bits of a field, an element or a frame's slot.
Value value_of(ValueKind kind, uint64_t bits);

// Reads the objects of a VM. It has no state, so any number may be made.
class VmObjectReader final : public ObjectReader {
 public:
  explicit VmObjectReader(HeapReader& heap) : heap_{heap} {}

  // As `object_field`, for those who hold references.
  Ref ref_field(Ref object, std::string_view name, Namesake meant = Namesake::kOfSuperclass);

  Address resolve(Address reference) override;
  size_t size_of(Address object) override;
  Address mirror_of_class(Address object) override;
  std::string type_name(Address object) override;
  std::string mirrored_name(Address object) override;
  bool is_instance(Address object, std::string_view class_name) override;
  void for_each_field(Address object, FunctionRef<void(const FieldValue&)> visit) override;
  std::optional<size_t> array_length(Address object) override;
  void for_each_element(Address array, FunctionRef<bool(size_t index, Value)> visit) override;

 private:
  HeapReader& heap_;
};

}  // namespace bromo::heapwalk
