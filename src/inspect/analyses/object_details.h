// One object: its class and its fields.
#pragma once

#include <vector>

#include "heapwalk/objects/object_reader.h"

namespace bromo::inspect {

struct FieldRow {
  std::optional<uint32_t> offset;  // A dump does not say.
  std::string type;
  std::string name;
  std::string value;
};

struct ObjectHeader {
  uint32_t header;
  uint32_t class_id;
  uint32_t collector_bits;
  std::string hash;
  std::string lock;
};

struct ObjectDetails {
  std::string description;
  Address address;
  size_t bytes;
  std::string type;
  std::vector<FieldRow> fields;  // Or elements; of a mirror, the statics too.
  size_t omitted_elements;
  std::optional<ObjectHeader> header;  // A dump has none.
};

// Without the header, and the offsets of elements.
ObjectDetails read_object(heapwalk::ObjectReader& reader, Address object, size_t max_elements);

}  // namespace bromo::inspect
