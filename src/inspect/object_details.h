// One object: its header, its class and its fields.
#pragma once

#include "heapwalk/snapshot.h"

namespace bromo::inspect {

struct FieldRow {
  uint32_t offset;
  std::string type;
  std::string name;
  std::string value;
};

struct ObjectDetails {
  std::string description;
  Address address;
  size_t bytes;
  std::string type;
  uint32_t header;
  uint32_t class_id;
  uint32_t collector_bits;
  std::string hash;
  std::string lock;
  std::vector<FieldRow> fields;  // Or elements; of a mirror, the statics too.
  size_t omitted_elements;
};

ObjectDetails read_object(heapwalk::Snapshot& snapshot, Ref object, size_t max_elements);

}  // namespace bromo::inspect
