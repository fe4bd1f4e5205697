// A metadata event is a table of strings, and then a tree of elements with attributes, as in XML.
#include "inspect/recordings/metadata.h"

#include <charconv>

namespace bromo::inspect::jfr {
namespace {

// Of elements, and of values in values. More is a cycle.
constexpr int kMaxDepth = 32;

Encoding encoding_of(std::string_view type) {
  if (type == "boolean" || type == "byte") return Encoding::kByte;
  if (type == "char" || type == "short" || type == "int" || type == "long")
    return Encoding::kInteger;
  if (type == "float") return Encoding::kFloat;
  if (type == "double") return Encoding::kDouble;
  return type == "java.lang.String" ? Encoding::kString : Encoding::kFields;
}

TypeId parse_id(std::string_view text) {
  uint64_t id = 0;
  std::from_chars(text.data(), text.data() + text.size(), id);
  return TypeId{id};
}

}  // namespace

bool Metadata::read(std::string_view event) {
  ByteReader in{event};
  for (int i = 0; i < 3; ++i) take_integer(in);  // Its time, its duration and its version.
  for (uint64_t count = take_count(in); count != 0; --count) names_.push_back(take_string(in));
  read_element(in, nullptr, 0);
  return !in.has_failed();
}

std::string_view Metadata::take_name(ByteReader& in) const {
  const uint64_t index = take_integer(in);
  if (index < names_.size()) return names_[index];
  in.fail();
  return {};
}

void Metadata::read_element(ByteReader& in, Type* enclosing, int depth) {
  if (depth == kMaxDepth) return in.fail();
  const std::string_view element = take_name(in);
  FieldType field{};
  std::string_view id;
  for (uint64_t count = take_count(in); count != 0; --count) {
    const std::string_view key = take_name(in);
    const std::string_view value = take_name(in);
    if (key == "name") field.name = value;
    if (key == (element == "class" ? "id" : "class")) id = value;
    if (key == "constantPool") field.is_constant = true;
    if (key == "dimension") field.is_array = value != "0";
  }

  Type* declared = nullptr;
  if (element == "class") {
    declared = &types[parse_id(id)];
    declared->name = field.name;
    declared->encoding = encoding_of(field.name);
  } else if (element == "field" && enclosing != nullptr) {
    field.type = &types[parse_id(id)];
    enclosing->fields.push_back(field);
  }
  for (uint64_t count = take_count(in); count != 0 && !in.has_failed(); --count)
    read_element(in, declared, depth + 1);
}

// Every value takes at least a byte, so this takes linear time.
void skip_value(ByteReader& in, const Type& type, int depth) {
  switch (type.encoding) {
    case Encoding::kByte: in.take(1); return;
    case Encoding::kInteger: take_integer(in); return;
    case Encoding::kFloat: in.take(sizeof(float)); return;
    case Encoding::kDouble: in.take(sizeof(double)); return;
    case Encoding::kString: return skip_string(in);
    case Encoding::kFields:
      if (type.fields.empty() || depth == kMaxDepth) in.fail();
      for (const FieldType& field : type.fields) {
        if (in.has_failed()) return;
        skip_field(in, field, depth + 1);
      }
  }
}

void skip_field(ByteReader& in, const FieldType& field, int depth) {
  for (uint64_t count = field.is_array ? take_count(in) : 1; count != 0 && !in.has_failed();
       --count)
    skip_element(in, field, depth);
}

void skip_element(ByteReader& in, const FieldType& field, int depth) {
  if (field.is_constant) {
    take_integer(in);
  } else {
    skip_value(in, *field.type, depth);
  }
}

}  // namespace bromo::inspect::jfr
