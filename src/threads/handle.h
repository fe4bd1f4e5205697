// References that the collector updates.
#pragma once

#include "layout/objects/object.h"

namespace bromo {

class NoSafepoint;

// A root: the address of a slot that the collector knows, or null. A jobject is the same pointer.
// `Thread::handle` makes local ones, which last until the enclosing `HandleScope` ends.
class Handle {
 public:
  constexpr Handle() = default;
  constexpr explicit Handle(Ref* slot) : slot_{slot} {}

  Ref* slot() const { return slot_; }
  bool is_null() const { return peek().is_null(); }
  bool is_same_object(Handle other) const { return peek() == other.peek(); }

  // Returns the bare reference, which is valid while the NoSafepoint scope lasts.
  Ref ref(const NoSafepoint& /*proof*/) const { return peek(); }

  // Returns the bare reference, for use within one expression that reaches no safepoint.
  Ref peek() const { return slot_ == nullptr ? Ref{} : *slot_; }

 private:
  Ref* slot_ = nullptr;
};

}  // namespace bromo
