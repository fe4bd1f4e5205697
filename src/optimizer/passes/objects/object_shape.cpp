#include "optimizer/passes/objects/object_shape.h"

namespace bromo::optimizer {
namespace {

constexpr int64_t kMaxArrayLength = 32;

void add_fields(ArenaVector<ObjectSlot>& slots, const Class& type) {
  if (type.super != nullptr) add_fields(slots, *type.super);
  for (const Field& field : type.fields) {
    if (field.is_static()) continue;
    slots.push_back({Access::of_field(field), 0});
    slots.back().access.ordering = Ordering::kPlain;
  }
}

// Boolean arrays are accessed as byte arrays.
void add_elements(ArenaVector<ObjectSlot>& slots, ValueKind kind, int32_t length) {
  const Access access = Access::of_element(kind == ValueKind::kBoolean ? ValueKind::kByte : kind);
  slots.reserve(length);
  for (int32_t i = 0; i < length; ++i) slots.push_back({access, i});
}

}  // namespace

const ObjectShape* ObjectShape::of(Arena& arena, const Node& node) {
  if (!node.is_allocation() && !node.is(Op::kBox)) return nullptr;
  if (!node.input(0)->is(Op::kClass)) return nullptr;
  Class* type = node.input(0)->klass;
  auto& slots = *arena.make<ArenaVector<ObjectSlot>>(arena);
  int32_t length = 0;
  if (node.is(Op::kNewArray)) {
    const Node* count = node.input(1);
    if (!count->is_constant() || count->bits < 0 || count->bits > kMaxArrayLength) return nullptr;
    length = static_cast<int32_t>(count->bits);
    add_elements(slots, type->element_kind, length);
  } else if (node.is(Op::kBox)) {
    slots.push_back({Access::of_field(*node.box.field), 0});
  } else {
    add_fields(slots, *type);
  }
  if (slots.size() > kMaxSlots) return nullptr;
  return arena.make<ObjectShape>(type, length, node.is(Op::kBox), std::span{slots});
}

// Behind a check that always fails, an access may be to the wrong kind of object.
std::optional<size_t> ObjectShape::slot_of(const Node& node) const {
  const Access& access = node.access;
  const Node* index = node.input(1);
  if (!index->is_constant() || index->bits != static_cast<int32_t>(index->bits) ||
      is_weak(access.barrier)) {
    return std::nullopt;
  }
  const int64_t offset = access.offset + index->bits * (int64_t{1} << access.scale);
  for (size_t i = 0; i < slots.size(); ++i) {
    const ObjectSlot& slot = slots[i];
    if (slot.offset() == offset && slot.access.kind == access.kind &&
        slot.access.location == access.location) {
      return i;
    }
  }
  return std::nullopt;
}

}  // namespace bromo::optimizer
