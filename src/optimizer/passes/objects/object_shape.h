// The layout of an object as escape analysis sees it: a short row of slots.
#pragma once

#include <optional>

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

// A field, or an element of an array.
struct ObjectSlot {
  uint32_t offset() const { return access.offset + (index << access.scale); }

  Access access;  // Plain, even for a volatile field.
  int32_t index;
};

struct ObjectShape {
  // A set of slots fits into a word.
  static constexpr size_t kMaxSlots = 64;

  // Null unless the node makes an object that can be kept as its slots.
  static const ObjectShape* of(Arena& arena, const Node& node);

  // The one slot that a load or store addresses, if that is known.
  std::optional<size_t> slot_of(const Node& access) const;

  bool operator==(const ObjectShape& other) const {
    return klass == other.klass && length == other.length && is_box == other.is_box;
  }

  Class* klass;
  int32_t length;
  bool is_box;  // The object may be one of a wrapper's cache, so no store or lock is known of it.
  std::span<ObjectSlot> slots;
};

}  // namespace bromo::optimizer
