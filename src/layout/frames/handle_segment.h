// A thread's handles form a stack, in a list of segments. Each is twice as large as the one before,
// and stays until the thread ends, so no handle moves and a thread pays only for what it has used.
#pragma once

#include <span>

#include "layout/objects/object.h"

namespace bromo {

// The segment's slots follow the struct.
struct HandleSegment {
  HandleSegment* next;
  uint32_t capacity;
  uint32_t used;  // Set when the stack moves on to the next segment.

  Ref* slots() const { return at_address<Ref>(address_of(this + 1)); }
  // The top may be just past the last slot.
  bool holds_top(const Ref* top) const {
    return address_of(top) - address_of(slots()) <= capacity * sizeof(Ref);
  }
};

// Visits a span for each segment up to the one that holds `top`.
template <typename Visit>
void for_each_handle_run(const HandleSegment* segment, Ref* top, Visit visit) {
  for (; !segment->holds_top(top); segment = segment->next) {
    visit(std::span{segment->slots(), segment->used});
  }
  visit(std::span{segment->slots(), top});
}

}  // namespace bromo
