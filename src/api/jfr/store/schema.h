// The ids and fields of the JDK's types, from the class library's own description of them. An
// update of the library may number them differently, or add a field.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/jfr/store/field_name.h"
#include "api/jfr/store/types.h"

namespace bromo::jfr {

enum class Encoding : uint8_t {
  kByte,
  kShort,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kString,
  kKey,
  kArray
};

struct TypeSchema;

struct FieldSchema {
  FieldName name;  // A struct's fields stand in its place, as "heapSpace.start".
  Encoding encoding;
  const TypeSchema* pool = nullptr;  // For a key.
};

struct TypeSchema {
  uint64_t id;
  std::vector<FieldSchema> fields;
};

// Before any of the rest. False if the class library has no such description.
bool load_schema();

// Null if this class library lacks the type.
const TypeSchema* schema_of(Type type);
std::optional<Type> type_with_id(uint64_t id);
std::optional<uint64_t> id_of_type_named(std::string_view full_name);

}  // namespace bromo::jfr
