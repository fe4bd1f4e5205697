// The types of the IR's values: scalars, vectors, and masks, which have one truth value in each
// lane.
#pragma once

#include <bit>
#include <cstdint>

#include "base/units.h"
#include "base/value_kind.h"

namespace bromo::optimizer {

// kInt and kRef are 32 bits, with a zero upper half in a register. A metadata link is a kInt.
//
// `vector_of` and `mask_for` make the other types, and only this header knows their bits:
//   1, whether it is a mask, three for the log2 of the lane count, three for the lane's kind.
enum class Type : uint8_t { kVoid, kInt, kLong, kFloat, kDouble, kRef };

// These three are false of vectors and masks.
constexpr bool is_floating(Type type) { return type == Type::kFloat || type == Type::kDouble; }
constexpr bool is_integral(Type type) { return type == Type::kInt || type == Type::kLong; }
constexpr bool is_wide(Type type) { return type == Type::kLong || type == Type::kDouble; }

constexpr Type type_of(ValueKind kind) {
  switch (kind) {
    case ValueKind::kLong: return Type::kLong;
    case ValueKind::kFloat: return Type::kFloat;
    case ValueKind::kDouble: return Type::kDouble;
    case ValueKind::kReference: return Type::kRef;
    case ValueKind::kVoid: return Type::kVoid;
    default: return Type::kInt;
  }
}

// --- Vectors and masks

inline constexpr uint32_t kMaxVectorBytes = 64;

constexpr bool has_lanes(Type type) { return (raw(type) & 0x80) != 0; }
constexpr bool is_vector(Type type) { return (raw(type) & 0xC0) == 0x80; }
constexpr bool is_mask(Type type) { return (raw(type) & 0xC0) == 0xC0; }

// The signed integer kind of so many bytes.
constexpr ValueKind integer_kind(uint32_t bytes) {
  return static_cast<ValueKind>(raw(ValueKind::kByte) + std::countr_zero(bytes));
}

// `count` is a power of two. Lanes of booleans are bytes, and lanes of chars are shorts.
constexpr Type vector_of(ValueKind lane, uint32_t count) {
  if (lane == ValueKind::kBoolean || lane == ValueKind::kChar)
    lane = integer_kind(size_in_bytes(lane));
  return static_cast<Type>(0x80 | std::countr_zero(count) << 3 |
                           (raw(lane) - raw(ValueKind::kBoolean)));
}

// A mask has the lanes of the integer vectors that it can select from.
constexpr ValueKind lane_kind(Type type) {
  return static_cast<ValueKind>(raw(ValueKind::kBoolean) + (raw(type) & 7));
}
constexpr uint32_t lane_count(Type type) { return 1U << (raw(type) >> 3 & 7); }
constexpr uint32_t lane_bytes(Type type) { return size_in_bytes(lane_kind(type)); }
constexpr uint32_t vector_bytes(Type type) { return lane_count(type) * lane_bytes(type); }
// The scalar that holds one lane. Bytes and shorts are sign-extended.
constexpr Type lane_type(Type type) { return type_of(lane_kind(type)); }
constexpr bool has_floating_lanes(Type type) { return is_floating(lane_type(type)); }

// The vector of integers with as many lanes, each as wide.
constexpr Type integer_vector_for(Type type) {
  return vector_of(integer_kind(lane_bytes(type)), lane_count(type));
}
constexpr Type mask_for(Type type) {
  return static_cast<Type>(raw(integer_vector_for(type)) | 0x40);
}

// As in `floatx8`, and `mask32x8` for its mask.
const char* name(Type type);

}  // namespace bromo::optimizer
