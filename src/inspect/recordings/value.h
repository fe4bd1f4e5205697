#pragma once

#include "base/function_ref.h"
#include "inspect/recordings/metadata.h"

namespace bromo::inspect::jfr {

// An event, a constant or a field of one, which is decoded when it is asked. What is null, missing
// or of another type gives zero, an empty text, and fields that are missing in turn.
class Value {
 public:
  Value() = default;
  Value(const Type& type, std::string_view bytes) : type_{&type}, bytes_{bytes} {}

  explicit operator bool() const { return type_ != nullptr; }
  // The same for each use of a constant, and null for a missing one.
  const void* identity() const { return bytes_.data(); }

  Value operator[](std::string_view field) const;
  void for_each(std::string_view array_field, FunctionRef<void(Value)> visit) const;

  int64_t integer() const;
  double real() const;
  // Of a string, or of what only wraps one, such as a symbol.
  std::string text() const;

 private:
  // Leaves `in` at the field's value.
  const FieldType* seek(std::string_view field, ByteReader& in) const;

  const Type* type_ = nullptr;
  std::string_view bytes_;  // They may go on after the value.
};

}  // namespace bromo::inspect::jfr
