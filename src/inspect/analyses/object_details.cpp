#include "inspect/analyses/object_details.h"

#include <algorithm>

#include "base/format.h"
#include "classfile/descriptor.h"
#include "layout/metadata/class.h"

namespace bromo::inspect {

ObjectDetails read_object(heapwalk::ObjectReader& reader, Address object, size_t max_elements) {
  ObjectDetails details{reader.describe_object(object), object, reader.size_of(object),
                        reader.type_name(object)};
  reader.for_each_field(object, [&](const heapwalk::FieldValue& field) {
    const Field* declared = field.declaration;
    const std::string type = declared != nullptr
                                 ? classfile::external_type(declared->descriptor->text())
                                 : keyword(field.value.kind);
    details.fields.push_back({declared != nullptr ? std::optional{declared->offset} : std::nullopt,
                              (field.is_static ? "static " : "") + type, std::string{field.name},
                              reader.describe_value(field.value)});
  });
  if (!details.fields.empty() && details.fields[0].offset)
    std::ranges::sort(details.fields, {}, &FieldRow::offset);

  const auto length = reader.array_length(object);
  if (!length) return details;
  reader.for_each_element(object, [&](size_t index, heapwalk::Value element) {
    if (index == max_elements) return false;
    details.fields.push_back(
        {.name = format("[{}]", index), .value = reader.describe_value(element)});
    return true;
  });
  details.omitted_elements = *length - details.fields.size();
  return details;
}

}  // namespace bromo::inspect
