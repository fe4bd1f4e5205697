// Calling a Java method from C++.
#pragma once

#include <bit>
#include <initializer_list>

#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo {

// An argument or a result. The kinds narrower than int travel as ints.
class JavaValue {
 public:
  JavaValue() = default;
  JavaValue(bool value) : JavaValue{int32_t{value}} {}
  JavaValue(int32_t value) : kind_{ValueKind::kInt}, bits_{static_cast<uint32_t>(value)} {}
  JavaValue(int64_t value) : kind_{ValueKind::kLong}, bits_{static_cast<uint64_t>(value)} {}
  JavaValue(float value) : kind_{ValueKind::kFloat}, bits_{std::bit_cast<uint32_t>(value)} {}
  JavaValue(double value) : kind_{ValueKind::kDouble}, bits_{std::bit_cast<uint64_t>(value)} {}
  JavaValue(Handle value) : kind_{ValueKind::kReference}, bits_{address_of(value.slot())} {}
  JavaValue(const void*) = delete;

  // Makes a primitive from the low bits of a slot, field or jvalue, widened as its kind requires.
  static JavaValue from_bits(ValueKind kind, uint64_t bits);

  ValueKind kind() const { return kind_; }
  uint64_t bits() const { return bits_; }

  int32_t as_int() const { return static_cast<int32_t>(bits_); }
  int64_t as_long() const { return static_cast<int64_t>(bits_); }
  float as_float() const { return std::bit_cast<float>(static_cast<uint32_t>(bits_)); }
  Handle as_handle() const { return Handle{at_address<Ref>(bits_)}; }

 private:
  ValueKind kind_ = ValueKind::kVoid;
  uint64_t bits_ = 0;
};

// Runs exactly `method`, whose class is linked, with the receiver first. It neither dispatches (see
// `select_method`) nor initialises. No exception may be pending.
Throws<JavaValue> call_java(Thread& thread, const Method& method,
                            std::span<const JavaValue> arguments);

inline Throws<JavaValue> call_java(Thread& thread, const Method& method,
                                   std::initializer_list<JavaValue> arguments) {
  return call_java(thread, method, std::span{arguments.begin(), arguments.size()});
}

}  // namespace bromo
