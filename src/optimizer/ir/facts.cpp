// The lattice of facts.
#include "optimizer/ir/facts.h"

#include <algorithm>

namespace bromo::optimizer {
namespace {

bool can_have_subtypes(const Class& type) {
  if (type.kind == ClassKind::kReferenceArray) return can_have_subtypes(*type.component);
  return type.kind != ClassKind::kPrimitiveArray && !type.is_final();
}

// Of two types that a value is known to have, the one that says more.
Class* narrower(Class* first, Class* second) {
  if (first == nullptr || second == nullptr) return first != nullptr ? first : second;
  if (first->is_subtype_of(*second)) return first;
  if (second->is_subtype_of(*first)) return second;
  return second->is_interface() && !first->is_interface() ? first : second;
}

Class* common_supertype(Class* first, Class* second) {
  if (first == nullptr || second == nullptr) return nullptr;
  if (first->is_subtype_of(*second)) return second;
  while (first != nullptr && !second->is_subtype_of(*first)) first = first->super;
  return first;
}

}  // namespace

Facts Facts::of(ValueKind kind) {
  switch (kind) {
    case ValueKind::kBoolean: return range(0, UINT8_MAX);
    case ValueKind::kByte: return range(INT8_MIN, INT8_MAX);
    case ValueKind::kChar: return range(0, UINT16_MAX);
    case ValueKind::kShort: return range(INT16_MIN, INT16_MAX);
    default: return of(type_of(kind));
  }
}

Facts Facts::instance_of(Class* type) {
  return {.klass = type, .is_exact = type != nullptr && !can_have_subtypes(*type)};
}

Facts Facts::intersected(const Facts& other) const {
  Facts result = *this;
  // Facts that contradict each other belong to dead code, where either will do.
  if (other.min <= max && min <= other.max) {
    result.min = std::max(min, other.min);
    result.max = std::min(max, other.max);
  }
  result.non_null = non_null || other.non_null;
  if (!is_exact) {
    result.klass = other.is_exact ? other.klass.get() : narrower(klass, other.klass);
    result.is_exact = other.is_exact;
  }
  return result;
}

Facts Facts::united(const Facts& other) const {
  return {.min = std::min(min, other.min),
          .max = std::max(max, other.max),
          .klass = common_supertype(klass, other.klass),
          .is_exact = is_exact && other.is_exact && klass == other.klass,
          .non_null = non_null && other.non_null};
}

}  // namespace bromo::optimizer
