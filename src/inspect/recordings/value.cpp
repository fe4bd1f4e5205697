#include "inspect/recordings/value.h"

#include <bit>

namespace bromo::inspect::jfr {
namespace {

Value constant_of(const Type& type, uint64_t key) {
  const auto found = type.constants.find(key);
  return found == type.constants.end() ? Value{} : Value{type, found->second};
}

Value element_at(ByteReader in, const FieldType& field) {
  return field.is_constant ? constant_of(*field.type, take_integer(in))
                           : Value{*field.type, in.rest()};
}

}  // namespace

const FieldType* Value::seek(std::string_view name, ByteReader& in) const {
  if (type_ == nullptr) return nullptr;
  for (const FieldType& field : type_->fields) {
    if (in.has_failed()) break;
    if (field.name == name) return &field;
    skip_field(in, field);
  }
  return nullptr;
}

Value Value::operator[](std::string_view name) const {
  ByteReader in{bytes_};
  const FieldType* field = seek(name, in);
  return field == nullptr || field->is_array ? Value{} : element_at(in, *field);
}

void Value::for_each(std::string_view array_field, FunctionRef<void(Value)> visit) const {
  ByteReader in{bytes_};
  const FieldType* field = seek(array_field, in);
  if (field == nullptr || !field->is_array) return;
  for (uint64_t count = take_count(in); count != 0 && !in.has_failed(); --count) {
    visit(element_at(in, *field));
    skip_element(in, *field);
  }
}

int64_t Value::integer() const {
  ByteReader in{bytes_};
  if (type_ != nullptr && type_->encoding == Encoding::kByte) return in.u1();
  return type_ != nullptr && type_->encoding == Encoding::kInteger
             ? static_cast<int64_t>(take_integer(in))
             : 0;
}

double Value::real() const {
  ByteReader in{bytes_};
  if (type_ != nullptr && type_->encoding == Encoding::kFloat) return std::bit_cast<float>(in.u4());
  return type_ != nullptr && type_->encoding == Encoding::kDouble ? std::bit_cast<double>(in.u8())
                                                                  : 0;
}

std::string Value::text() const {
  Value string =
      type_ != nullptr && type_->fields.size() == 1 ? (*this)[type_->fields[0].name] : *this;
  if (!string || string.type_->encoding != Encoding::kString) return {};
  if (ByteReader in{string.bytes_}; StringEncoding{in.u1()} == StringEncoding::kConstant)
    string = constant_of(*string.type_, take_integer(in));
  ByteReader in{string.bytes_};
  return take_string(in);
}

}  // namespace bromo::inspect::jfr
