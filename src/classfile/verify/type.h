// The verifier's types (JVMS 4.10.1.2), and the frames made of them.
#pragma once

#include <span>

#include "base/bit_field.h"
#include "base/value_kind.h"

namespace bromo::classfile {

class Type {
 public:
  enum class Sort : uint8_t {
    kTop,
    kInt,
    kFloat,
    kLong,
    kDouble,
    kSecondHalf,     // Follows a long or double.
    kReturnAddress,  // The payload is the bci to return to.
    kUninitializedThis,
    kUninitialized,  // The payload is the bci of the `new`.
    kNull,
    kNamed,  // A class or array. The payload is TypeSystem's number for its name.
    kUnion,  // One of several named types, in inference. The payload is TypeSystem's number.
  };

  constexpr Type() = default;
  constexpr explicit Type(Sort sort, uint32_t payload = 0)
      : word_{SortBits::encode(sort) | PayloadBits::encode(payload)} {}

  // `kind` is primitive.
  static constexpr Type of(ValueKind kind) {
    switch (kind) {
      case ValueKind::kLong: return Type{Sort::kLong};
      case ValueKind::kFloat: return Type{Sort::kFloat};
      case ValueKind::kDouble: return Type{Sort::kDouble};
      default: return Type{Sort::kInt};
    }
  }

  constexpr Sort sort() const { return SortBits::decode(word_); }
  constexpr uint32_t payload() const { return PayloadBits::decode(word_); }

  constexpr bool is_two_slots() const { return sort() == Sort::kLong || sort() == Sort::kDouble; }
  constexpr bool is_reference() const { return sort() >= Sort::kUninitializedThis; }
  constexpr bool is_initialized_reference() const { return sort() >= Sort::kNull; }

  constexpr bool operator==(const Type&) const = default;

 private:
  using SortBits = BitField<uint32_t, Sort, 4>;
  using PayloadBits = SortBits::Next<uint32_t, 28>;

  uint32_t word_ = 0;
};

inline constexpr Type kTopType{Type::Sort::kTop};
inline constexpr Type kIntType{Type::Sort::kInt};
inline constexpr Type kSecondHalfType{Type::Sort::kSecondHalf};
inline constexpr Type kUninitializedThisType{Type::Sort::kUninitializedThis};
inline constexpr Type kNullType{Type::Sort::kNull};

// The types at one instruction. Locals beyond `locals` are kTopType.
struct TypeFrame {
  std::span<Type> locals;
  std::span<Type> stack;
  bool is_this_uninitialized = false;
};

}  // namespace bromo::classfile
