// Java exceptions in C++ signatures. The throwable itself is pending in the thread.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "base/check.h"

namespace bromo {

// Proof that an exception is pending.
class [[nodiscard]] Thrown {
  Thrown() = default;
  friend class Thread;
  template <typename T>
  friend class Throws;
};

// A value, or else a pending exception. `->` reaches through a pointer or into a class.
template <typename T>
class [[nodiscard]] Throws {
 public:
  template <typename Value = T>
    requires std::is_convertible_v<Value, T>
  Throws(Value&& value) : value_(std::forward<Value>(value)), has_value_{true} {}
  Throws(Thrown /*proof*/) {}

  explicit operator bool() const { return has_value_; }

  Thrown thrown() const {
    BROMO_ASSERT(!has_value_);
    return {};
  }

  const T& operator*() const {
    BROMO_ASSERT(has_value_);
    return value_;
  }

  auto operator->() const {
    if constexpr (std::is_pointer_v<T>) {
      return **this;
    } else {
      return &**this;
    }
  }

  // For the edge of the VM, where the exception stays pending and the result is ignored.
  T value_or_default() const { return value_; }

 private:
  T value_{};
  bool has_value_ = false;
};

// `return {};` is success.
template <>
class [[nodiscard]] Throws<void> {
 public:
  Throws() = default;
  Throws(Thrown /*proof*/) : succeeded_{false} {}

  explicit operator bool() const { return succeeded_; }

  Thrown thrown() const {
    BROMO_ASSERT(!succeeded_);
    return {};
  }

  void value_or_default() const {}

 private:
  bool succeeded_ = true;
};

// The exceptions that the VM throws.
#define BROMO_ERRORS(X)                                                  \
  X(AbstractMethod, "java/lang/AbstractMethodError")                     \
  X(Arithmetic, "java/lang/ArithmeticException")                         \
  X(ArrayIndexOutOfBounds, "java/lang/ArrayIndexOutOfBoundsException")   \
  X(ArrayStore, "java/lang/ArrayStoreException")                         \
  X(ClassCast, "java/lang/ClassCastException")                           \
  X(ClassCircularity, "java/lang/ClassCircularityError")                 \
  X(ClassFormat, "java/lang/ClassFormatError")                           \
  X(ClassNotFound, "java/lang/ClassNotFoundException")                   \
  X(CloneNotSupported, "java/lang/CloneNotSupportedException")           \
  X(IllegalAccess, "java/lang/IllegalAccessError")                       \
  X(IllegalAccessException, "java/lang/IllegalAccessException")          \
  X(IllegalArgument, "java/lang/IllegalArgumentException")               \
  X(IllegalMonitorState, "java/lang/IllegalMonitorStateException")       \
  X(IllegalState, "java/lang/IllegalStateException")                     \
  X(IllegalThreadState, "java/lang/IllegalThreadStateException")         \
  X(IncompatibleClassChange, "java/lang/IncompatibleClassChangeError")   \
  X(Instantiation, "java/lang/InstantiationError")                       \
  X(InstantiationException, "java/lang/InstantiationException")          \
  X(Internal, "java/lang/InternalError")                                 \
  X(Interrupted, "java/lang/InterruptedException")                       \
  X(Io, "java/io/IOException")                                           \
  X(Linkage, "java/lang/LinkageError")                                   \
  X(NegativeArraySize, "java/lang/NegativeArraySizeException")           \
  X(NoClassDefFound, "java/lang/NoClassDefFoundError")                   \
  X(NoSuchField, "java/lang/NoSuchFieldError")                           \
  X(NoSuchMethod, "java/lang/NoSuchMethodError")                         \
  X(NullPointer, "java/lang/NullPointerException")                       \
  X(OutOfMemory, "java/lang/OutOfMemoryError")                           \
  X(Runtime, "java/lang/RuntimeException")                               \
  X(Security, "java/lang/SecurityException")                             \
  X(StackOverflow, "java/lang/StackOverflowError")                       \
  X(StringIndexOutOfBounds, "java/lang/StringIndexOutOfBoundsException") \
  X(UnsatisfiedLink, "java/lang/UnsatisfiedLinkError")                   \
  X(UnsupportedClassVersion, "java/lang/UnsupportedClassVersionError")   \
  X(UnsupportedOperation, "java/lang/UnsupportedOperationException")     \
  X(Verify, "java/lang/VerifyError")

enum class Error : uint8_t {
#define BROMO_ERROR_CONSTANT(name, class_name) k##name,
  BROMO_ERRORS(BROMO_ERROR_CONSTANT)
#undef BROMO_ERROR_CONSTANT
};

const char* class_name_of(Error error);

}  // namespace bromo
