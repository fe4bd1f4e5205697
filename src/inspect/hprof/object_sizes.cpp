#include "inspect/hprof/object_sizes.h"

#include <algorithm>

#include "layout/objects/object.h"

namespace bromo::inspect {
namespace {

constexpr ObjectLayout kLayouts[] = {
    {kFirstFieldOffset, kArrayElementsOffset, sizeof(Ref)},
    // HotSpot's: by default, with compact headers or 32 bits, and without compressed class pointers
    // before and since JDK 22. References are wide in a large heap, and under ZGC.
    {12, 16, 4},
    {12, 16, 8},
    {8, 12, 4},
    {8, 12, 8},
    {16, 20, 4},
    {16, 20, 8},
    {16, 24, 4},
    {16, 24, 8}};

constexpr size_t kSampledObjects = 20'000;

}  // namespace

size_t size_in_vm(const DumpContents& dump, const ObjectLayout& layout,
                  const DumpedObject& object) {
  const auto width = [&](ValueKind kind) {
    return kind == ValueKind::kReference ? layout.reference_bytes : size_in_bytes(kind);
  };
  // Both VMs fill the gaps between fields, so the order of fields does not matter.
  const auto fields_end = [&](const DumpedClass& type) {
    return layout.header_bytes + type.primitive_bytes +
           type.reference_count * layout.reference_bytes;
  };
  const DumpedClass& type = dump.classes[object.type];
  size_t end = fields_end(object.is_mirror ? dump.class_at(dump.mirror_type) : type);
  if (object.is_mirror) {
    for (const auto& [name, value] : type.statics)
      end += name.starts_with('<') ? 0 : width(value.kind);
  } else if (!type.instance_data) {
    const ObjectPart array = dump.part_of(object);
    const size_t element_bytes = width(*array.element_kind);
    end = align_up(layout.array_header_bytes, element_bytes) + array.length * element_bytes;
  }
  return align_up(end, layout.alignment);
}

ObjectLayout infer_layout(const DumpContents& dump) {
  Address all_bits = 0;
  for (const DumpedObject& object : dump.objects) all_bits |= object.id;
  const size_t alignment = std::clamp<size_t>(all_bits & -all_bits, kFinestAlignment, 256);

  const std::span<const DumpedObject> objects = std::span{dump.objects}.subspan(1);
  const size_t step = objects.size() / kSampledObjects + 1;
  ObjectLayout best{};
  std::optional<size_t> most_fits;
  for (ObjectLayout layout : kLayouts) {
    layout.alignment = alignment;
    size_t fits = 0;
    for (size_t i = 0; i + 1 < objects.size(); i += step)
      fits += objects[i].id + size_in_vm(dump, layout, objects[i]) == objects[i + 1].id ? 1 : 0;
    if (most_fits < fits) {
      most_fits = fits;
      best = layout;
    }
  }
  return best;
}

}  // namespace bromo::inspect
