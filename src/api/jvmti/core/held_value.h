// A Java value that outlasts the call that obtained it.
#pragma once

#include "heap/roots/root_table.h"
#include "threads/java_call.h"

namespace bromo::jvmti {

// A reference is a strong root. Only a running thread may make or destroy a HeldValue.
class HeldValue {
 public:
  HeldValue() = default;
  explicit HeldValue(Ref object)
      : value_{Handle{object.is_null() ? nullptr : heap::vm_roots.add(object)}} {}
  explicit HeldValue(JavaValue value) : value_{value} {
    if (value.kind() == ValueKind::kReference)
      value_ = HeldValue{value.as_handle().peek()}.release();
  }
  HeldValue(HeldValue&& other) noexcept : value_{other.release()} {}
  HeldValue& operator=(HeldValue&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~HeldValue() {
    if (is_object()) heap::vm_roots.remove(value_.as_handle().slot());
  }

  bool is_object() const { return value_.kind() == ValueKind::kReference && value_.bits() != 0; }
  Ref object() const { return is_object() ? value_.as_handle().peek() : Ref{}; }
  // Returns the value as a frame's slot holds it.
  uint64_t bits() const { return is_object() ? object().bits() : value_.bits(); }
  // A reference comes in a new local handle.
  JavaValue get(Thread& thread) const {
    return is_object() ? JavaValue{thread.handle(object())} : value_;
  }

 private:
  JavaValue release() { return std::exchange(value_, {}); }

  JavaValue value_;
};

}  // namespace bromo::jvmti
