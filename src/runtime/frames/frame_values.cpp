#include "runtime/frames/frame_values.h"

#include "heap/access.h"
#include "heap/allocation.h"
#include "layout/frames/value_reader.h"
#include "linker/tables/boot_members.h"
#include "threads/java_call.h"

namespace bromo::runtime {
namespace {

using In = ValueLocation::In;

// The array from which a wrapper's `valueOf` takes small values.
struct BoxCache {
  BoxCache(const char* wrapper_name, const char* holder_name, int64_t lowest_value)
      : wrapper{wrapper_name}, holder{holder_name}, lowest{lowest_value} {}

  std::string_view wrapper;
  linker::BootClass holder;
  linker::BootField array{holder, "cache"};
  int64_t lowest;
};

BoxCache box_caches[] = {
    {"java/lang/Integer", "java/lang/Integer$IntegerCache", -128},
    {"java/lang/Long", "java/lang/Long$LongCache", -128},
    {"java/lang/Short", "java/lang/Short$ShortCache", -128},
    {"java/lang/Byte", "java/lang/Byte$ByteCache", -128},
    {"java/lang/Character", "java/lang/Character$CharacterCache", 0},
};

// Returns null if `valueOf` makes a new object for this value.
Throws<Handle> find_cached_box(Thread& thread, const Class& wrapper, JavaValue value) {
  for (BoxCache& cache : box_caches) {
    if (cache.wrapper != wrapper.name->text()) continue;
    if (const auto holder = cache.holder.initialize(thread); !holder) return holder.thrown();
    const Ref array = cache.array.get(cache.array.statics());
    const int64_t number = value.kind() == ValueKind::kLong ? value.as_long() : value.as_int();
    if (number < cache.lowest || number >= cache.lowest + heap::array_length(array)) break;
    return heap::load_element(thread, array, static_cast<size_t>(number - cache.lowest));
  }
  return Handle{};
}

}  // namespace

Throws<void> FrameValues::materialize(Thread& thread) {
  if (!objects_.empty()) return {};
  for (const VirtualObject& object : description_.virtual_objects) {
    const auto made = allocate(thread, object);
    if (!made) return made.thrown();
    objects_.push_back(*made);
  }
  thread.process_frames_through(frame_.fp);
  // Filling a box from a cache stores the value that it already has.
  for (size_t i = 0; i < objects_.size(); ++i)
    fill(objects_[i].peek(), description_.virtual_objects[i]);
  return {};
}

Throws<Handle> FrameValues::allocate(Thread& thread, const VirtualObject& object) const {
  if (object.type->is_array()) return heap::allocate_array(thread, *object.type, object.length);
  if (object.is_cached_box) {
    const JavaValue value =
        object.fields.empty()
            ? JavaValue{0}
            : JavaValue::from_bits(object.fields[0].kind, read(object.fields[0].value));
    const auto cached = find_cached_box(thread, *object.type, value);
    if (!cached || !cached->is_null()) return cached;
  }
  return heap::allocate_instance(thread, *object.type);
}

void FrameValues::fill(Ref target, const VirtualObject& object) const {
  for (const VirtualObject::FieldValue& field : object.fields) {
    const uint64_t bits = read(field.value);
    if (field.kind == ValueKind::kReference) {
      heap::store_reference(target, field.offset, Ref::from_bits(static_cast<uint32_t>(bits)));
    } else {
      heap::store_bits(target, field.offset, field.kind, bits);
    }
  }
}

void FrameValues::copy_fields(Thread& thread) {
  for (VirtualObject& object : description_.virtual_objects) {
    for (VirtualObject::FieldValue& field : object.fields) {
      if (field.value.in == In::kVirtualObject) continue;
      const uint64_t bits = read(field.value);
      field.value = {In::kConstant, static_cast<int64_t>(bits)};
      if (field.kind != ValueKind::kReference) continue;
      field.value = {In::kVirtualObject,
                     std::ssize(description_.virtual_objects) + std::ssize(copied_)};
      copied_.push_back(thread.handle(Ref::from_bits(static_cast<uint32_t>(bits))));
    }
  }
}

uint64_t FrameValues::read_value(size_t index) const {
  for (auto entry = replaced_.rbegin(); entry != replaced_.rend(); ++entry) {
    const auto& [replaced, value] = *entry;
    if (replaced != index) continue;
    return value.kind() == ValueKind::kReference ? value.as_handle().peek().bits() : value.bits();
  }
  return read(description_.values[index]);
}

uint64_t FrameValues::read(ValueLocation location) const {
  if (location.in != In::kVirtualObject) return read_location(frame_, location);
  const auto index = static_cast<size_t>(location.payload);
  const size_t count = description_.virtual_objects.size();
  return (index < count ? objects_[index] : copied_[index - count]).peek().bits();
}

}  // namespace bromo::runtime
