#include "heapwalk/objects/object_reader.h"

#include <bit>

#include "base/format.h"
#include "classfile/modified_utf8.h"

namespace bromo::heapwalk {
namespace {

constexpr size_t kQuotedLength = 80;

}  // namespace

std::optional<Value> ObjectReader::field(Address object, std::string_view name, Namesake meant) {
  std::optional<Value> found;
  if (object == 0) return found;
  for_each_field(object, [&](const FieldValue& each) {
    if (each.is_static || each.name != name) return;
    if (!found || meant == Namesake::kOfSubclass) found = each.value;
  });
  return found;
}

uint64_t ObjectReader::primitive_field(Address object, std::string_view name) {
  return field(object, name).value_or(Value{}).bits;
}

Address ObjectReader::object_field(Address object, std::string_view name, Namesake meant) {
  const Value value = field(object, name, meant).value_or(Value{});
  return value.kind == ValueKind::kReference ? resolve(value.bits) : 0;
}

uint64_t ObjectReader::static_field(Address mirror, std::string_view name) {
  uint64_t bits = 0;
  if (mirror == 0) return bits;
  for_each_field(mirror, [&](const FieldValue& each) {
    if (each.is_static && each.name == name) bits = each.value.bits;
  });
  return bits;
}

// The strings in a dump of Java 8 have a char[], and no coder.
std::string ObjectReader::string_text(Address string, size_t max_length) {
  if (string == 0 || !is_instance(string, "java/lang/String")) return {};
  const Address array = object_field(string, "value");
  if (array == 0 || !array_length(array)) return {};
  const bool has_byte_pairs = primitive_field(string, "coder") != 0;
  std::u16string units;
  bool has_more = false;
  for_each_element(array, [&](size_t index, Value element) {
    if (has_byte_pairs && index % 2 == 1) {
      units.back() |= static_cast<char16_t>(element.bits << 8);
    } else if (units.size() < max_length) {
      units += static_cast<char16_t>(element.bits);
    } else {
      has_more = true;
    }
    return !has_more;
  });
  return classfile::to_modified_utf8(units) + (has_more ? "..." : "");
}

bool ObjectReader::is_box(Address object) {
  return is_instance(object, "java/lang/Boolean") || is_instance(object, "java/lang/Character") ||
         (is_instance(object, "java/lang/Number") && type_name(object).starts_with("java.lang."));
}

std::string ObjectReader::describe_object(Address object) {
  if (const std::string mirrored = mirrored_name(object); !mirrored.empty())
    return "class " + mirrored;
  std::string name = type_name(object);
  if (const auto length = array_length(object))
    return name.insert(name.find("[]") + 1, format("{}", *length));
  if (is_instance(object, "java/lang/String"))
    return format("\"{}\"", string_text(object, kQuotedLength));
  if (is_instance(object, "java/lang/Thread") || is_instance(object, "java/lang/Enum"))
    return format("{} \"{}\"", name, string_text(object_field(object, "name"), kQuotedLength));
  const auto boxed = is_box(object) ? field(object, "value") : std::nullopt;
  if (!boxed || boxed->kind == ValueKind::kReference) return name;
  return format("{} {}", name, describe_value(*boxed));
}

std::string ObjectReader::describe_value(Value value) {
  const uint64_t bits = value.bits;
  const auto unit = static_cast<char16_t>(bits);
  switch (value.kind) {
    case ValueKind::kBoolean: return (bits & 1) != 0 ? "true" : "false";
    case ValueKind::kChar:
      return format("'{}'", classfile::to_modified_utf8(std::u16string_view{&unit, 1}));
    case ValueKind::kFloat: return format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
    case ValueKind::kDouble: return format("{}", std::bit_cast<double>(bits));
    case ValueKind::kByte: return format("{}", int{static_cast<int8_t>(bits)});
    case ValueKind::kShort: return format("{}", static_cast<int16_t>(bits));
    case ValueKind::kInt: return format("{}", static_cast<int32_t>(bits));
    case ValueKind::kLong: return format("{}", static_cast<int64_t>(bits));
    default: break;
  }
  if (bits == 0) return "null";
  const Address object = resolve(bits);
  return object == 0 ? format("unreadable @{:#x}", bits)
                     : format("{} @{:#x}", describe_object(object), object);
}

}  // namespace bromo::heapwalk
