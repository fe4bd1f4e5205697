// What merging loads and merging stores share.
#pragma once

#include "optimizer/folding/emitter.h"

namespace bromo::optimizer {

// A plain access to one element of an array of integers, at a kInt index that has been checked.
inline bool is_narrow_element(const Node& access) {
  return access.access.is_whole_element() && access.access.is_plain() &&
         access.input(1)->type == Type::kInt && type_of(access.access.kind) == Type::kInt;
}

// The access to `bytes` bytes that start at the element. A load of two has no sign.
inline Access widened(Access element, uint32_t bytes) {
  element.kind = bytes == 2 ? ValueKind::kChar : bytes == 4 ? ValueKind::kInt : ValueKind::kLong;
  return element;
}

// The low `bytes` bytes of the value, in the other order.
inline Node* emit_swapped_bytes(Emitter& emitter, Node* value, uint32_t bytes) {
  Node* swapped = emitter.unary(Op::kReverseBytes, value->type, value);
  return bytes == 2 ? emitter.binary_constant(Op::kUshr, swapped, 16) : swapped;
}

}  // namespace bromo::optimizer
