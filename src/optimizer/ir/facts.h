// What is known of a value besides its type.
#pragma once

#include <cstdint>

#include "layout/metadata/class.h"
#include "optimizer/ir/ops.h"

namespace bromo::optimizer {

struct Facts {
  static constexpr Facts range(int64_t min, int64_t max) { return {.min = min, .max = max}; }
  static constexpr Facts of(Type type) {
    return type == Type::kInt ? range(INT32_MIN, INT32_MAX) : Facts{};
  }
  static Facts of(ValueKind kind);
  // Null or an instance of `type`; exact if the type can have no subtype.
  static Facts instance_of(Class* type);
  static Facts exactly(Class& type) { return {.klass = &type, .is_exact = true, .non_null = true}; }

  // `intersected` holds of a value for which both facts hold, and `united` if at least one does.
  Facts intersected(const Facts& other) const;
  Facts united(const Facts& other) const;

  bool is_instance_of(const Class& type) const {
    return klass != nullptr && klass->is_subtype_of(type);
  }
  bool operator==(const Facts&) const = default;

  // An integer's range, inclusive.
  int64_t min = INT64_MIN;
  int64_t max = INT64_MAX;

  // A reference's type, which is an interface only where a check has proved that.
  Link<Class> klass{};
  bool is_exact = false;
  bool non_null = false;
};

}  // namespace bromo::optimizer
