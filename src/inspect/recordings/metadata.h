// The types of a chunk's events and constants. The chunk describes them itself, so nothing here
// depends on the version or the maker of the JVM.
#pragma once

#include <unordered_map>
#include <vector>

#include "inspect/recordings/encoding.h"

namespace bromo::inspect::jfr {

enum class Encoding : uint8_t { kFields, kByte, kInteger, kFloat, kDouble, kString };

struct Type;

struct FieldType {
  std::string_view name;
  const Type* type;
  bool is_constant;  // The value is a key into its type's constants.
  bool is_array;
};

struct Type {
  std::string_view name;
  Encoding encoding = Encoding::kFields;
  std::vector<FieldType> fields;  // A type that is only mentioned has none.
  std::unordered_map<uint64_t, std::string_view> constants;  // By key.
};

class Metadata {
 public:
  // Reads the fields of a metadata event, once. False if they are damaged.
  bool read(std::string_view event);

  std::unordered_map<TypeId, Type> types;

 private:
  std::string_view take_name(ByteReader& in) const;
  void read_element(ByteReader& in, Type* enclosing, int depth);

  std::vector<std::string> names_;
};

// `in` fails if the value is damaged, or if its type is.
void skip_value(ByteReader& in, const Type& type, int depth = 0);
void skip_field(ByteReader& in, const FieldType& field, int depth = 0);
// One of an array's, or the only one.
void skip_element(ByteReader& in, const FieldType& field, int depth = 0);

}  // namespace bromo::inspect::jfr
