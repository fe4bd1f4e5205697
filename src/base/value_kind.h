// The kinds of value that Java fields, arrays and methods hold.
#pragma once

#include <cstdint>

namespace bromo {

// The primitive kinds have the codes of the `newarray` instruction.
enum class ValueKind : uint8_t {
  kBoolean = 4,
  kChar,
  kFloat,
  kDouble,
  kByte,
  kShort,
  kInt,
  kLong,
  kReference,
  kVoid,
};

// `first` is the first character of a valid descriptor.
constexpr ValueKind kind_of_descriptor(char first) {
  switch (first) {
    case 'Z': return ValueKind::kBoolean;
    case 'C': return ValueKind::kChar;
    case 'F': return ValueKind::kFloat;
    case 'D': return ValueKind::kDouble;
    case 'B': return ValueKind::kByte;
    case 'S': return ValueKind::kShort;
    case 'I': return ValueKind::kInt;
    case 'J': return ValueKind::kLong;
    case 'V': return ValueKind::kVoid;
    default: return ValueKind::kReference;
  }
}

constexpr char descriptor_letter(ValueKind kind) {
  return "ZCFDBSIJLV"[static_cast<int>(kind) - static_cast<int>(ValueKind::kBoolean)];
}

constexpr const char* keyword(ValueKind kind) {
  constexpr const char* kNames[] = {"boolean", "char", "float", "double", "byte",
                                    "short",   "int",  "long",  "object", "void"};
  return kNames[static_cast<int>(kind) - static_cast<int>(ValueKind::kBoolean)];
}

// How many local variable or operand stack slots a value takes.
constexpr uint32_t slot_count(ValueKind kind) {
  if (kind == ValueKind::kVoid) return 0;
  return kind == ValueKind::kLong || kind == ValueKind::kDouble ? 2 : 1;
}

// The size of a field or array element, as a shift.
constexpr uint32_t size_log2(ValueKind kind) {
  switch (kind) {
    case ValueKind::kBoolean:
    case ValueKind::kByte: return 0;
    case ValueKind::kChar:
    case ValueKind::kShort: return 1;
    case ValueKind::kLong:
    case ValueKind::kDouble: return 3;
    default: return 2;
  }
}

constexpr uint32_t size_in_bytes(ValueKind kind) { return 1U << size_log2(kind); }

}  // namespace bromo
