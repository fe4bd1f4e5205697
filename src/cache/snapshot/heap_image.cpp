#include "cache/snapshot/heap_image.h"

#include <cstring>

#include "cache/snapshot/object_graph.h"
#include "heap/identity_hash.h"
#include "layout/objects/pinned_fields.h"
#include "layout/objects/region.h"
#include "linker/classes/field_layout.h"

namespace bromo::cache {

HeapImage::HeapImage(std::span<const Ref> objects) {
  for (const Ref object : objects) copy(object);
  for (const Ref object : objects) {
    for_each_slot(object, [&](Ref& slot) {
      const size_t offset = address_of(&slot) - object.address();
      *at_address<Ref>(in_image(address_of_copy(object), offset)) = address_of_copy(slot);
    });
  }
}

Ref HeapImage::allocate(size_t bytes) {
  static_assert(kFinestAlignment == sizeof(uint64_t));
  BROMO_CHECK(bytes < kLargeObjectBytes);
  if (region_bytes_.back() + bytes > kRegionBytes) region_bytes_.push_back(0);
  const size_t offset = (region_bytes_.size() - 1) * kRegionBytes + region_bytes_.back();
  region_bytes_.back() += bytes;
  words_.resize((offset + bytes) / kFinestAlignment);
  start_bits_.resize((words_.size() + 63) / 64);
  const size_t word = offset / kFinestAlignment;
  start_bits_[word / 64] |= uint64_t{1} << word % 64;
  return Ref::at(heap_start() + offset);
}

Address HeapImage::in_image(Ref copy, size_t offset) {
  return address_of(words_.data()) + (copy.address() - heap_start()) + offset;
}

void HeapImage::copy(Ref object) {
  const Class& type = class_of(object);
  const size_t end = payload_end(object, type);
  const bool is_hashed = object.header().hash_state() != HashState::kNone;
  const Ref copy = copies_[object.bits()] = allocate(object_size(end, is_hashed));
  std::memcpy(at_address<void>(in_image(copy, 0)), at_address<void>(object.address()), end);
  *at_address<Header>(in_image(copy, 0)) =
      Header{type.id()}.with(is_hashed ? HashState::kStored : HashState::kNone);
  if (is_hashed)
    *at_address<int32_t>(in_image(copy, hash_offset(end))) = heap::identity_hash(object);
  // The next run has another clock. The reference counts as just used, until it really is.
  if (type.reference_strength == ReferenceStrength::kSoft) {
    *at_address<int64_t>(in_image(copy, kSoftReferenceTimestampOffset)) = INT64_MAX / 2;
  }
}

void HeapImage::list_links(linker::Inventory& inventory) {
  for (const auto& [object, copy] : copies_) {
    for (const Class* type = &class_of(Ref::from_bits(object)); type != nullptr;
         type = type->super) {
      for (const Field& field : type->fields) {
        if (linker::holds_link(field))
          inventory.add_link_at(at_address<void>(in_image(copy, field.offset)));
      }
    }
  }
}

Ref HeapImage::add_array(const Class& type, std::span<const Ref> elements) {
  const auto length = static_cast<int32_t>(elements.size());
  const Ref array = allocate(object_size(array_end(type, length), false));
  *at_address<Header>(in_image(array, 0)) = Header{type.id()};
  *at_address<int32_t>(in_image(array, kArrayLengthOffset)) = length;
  Ref* slot = at_address<Ref>(in_image(array, kArrayElementsOffset));
  for (const Ref element : elements) *slot++ = address_of_copy(element);
  return array;
}

}  // namespace bromo::cache
