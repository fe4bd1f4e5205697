// The conversions that reflection applies to arguments and array elements.
#pragma once

#include <optional>

#include "threads/java_call.h"

namespace bromo::api {

// Applies the identity or a widening primitive conversion (JLS 5.1.2); nullopt if there is neither.
std::optional<JavaValue> widen(JavaValue value, ValueKind from, ValueKind to);

// Unboxes, then calls `widen`; nullopt for null and for an object that is not a wrapper.
std::optional<JavaValue> unbox_and_widen(Ref wrapper, ValueKind to);

}  // namespace bromo::api
