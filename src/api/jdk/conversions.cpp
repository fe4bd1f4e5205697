#include "api/jdk/conversions.h"

#include "linker/tables/boxing.h"

namespace bromo::api {
namespace {

// The descriptor letters of the other kinds that a kind widens to.
std::string_view wider_kinds(ValueKind kind) {
  switch (kind) {
    case ValueKind::kByte: return "SIJFD";
    case ValueKind::kChar:
    case ValueKind::kShort: return "IJFD";
    case ValueKind::kInt: return "JFD";
    case ValueKind::kLong: return "FD";
    case ValueKind::kFloat: return "D";
    default: return "";
  }
}

}  // namespace

std::optional<JavaValue> widen(JavaValue value, ValueKind from, ValueKind to) {
  if (from == to) return value;
  if (wider_kinds(from).find(descriptor_letter(to)) == std::string_view::npos) return std::nullopt;
  if (from == ValueKind::kFloat) return double{value.as_float()};
  const int64_t integer = from == ValueKind::kLong ? value.as_long() : value.as_int();
  switch (to) {
    case ValueKind::kLong: return integer;
    case ValueKind::kFloat: return static_cast<float>(integer);
    case ValueKind::kDouble: return static_cast<double>(integer);
    default: return value;
  }
}

std::optional<JavaValue> unbox_and_widen(Ref wrapper, ValueKind to) {
  const ValueKind from = linker::boxed_kind(wrapper);
  if (from == ValueKind::kReference) return std::nullopt;
  return widen(linker::unbox(wrapper, from), from, to);
}

}  // namespace bromo::api
