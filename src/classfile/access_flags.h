// The access flags of classes, fields and methods (JVMS 4.1, 4.5 and 4.6).
#pragma once

#include <cstdint>

namespace bromo::classfile {

struct AccessFlags {
  static constexpr uint16_t kPublic = 0x0001;
  static constexpr uint16_t kPrivate = 0x0002;
  static constexpr uint16_t kProtected = 0x0004;
  static constexpr uint16_t kStatic = 0x0008;
  static constexpr uint16_t kFinal = 0x0010;
  static constexpr uint16_t kSuper = 0x0020;
  static constexpr uint16_t kSynchronized = 0x0020;
  static constexpr uint16_t kVolatile = 0x0040;
  static constexpr uint16_t kBridge = 0x0040;
  static constexpr uint16_t kTransient = 0x0080;
  static constexpr uint16_t kVarargs = 0x0080;
  static constexpr uint16_t kNative = 0x0100;
  static constexpr uint16_t kInterface = 0x0200;
  static constexpr uint16_t kAbstract = 0x0400;
  static constexpr uint16_t kStrict = 0x0800;
  static constexpr uint16_t kSynthetic = 0x1000;
  static constexpr uint16_t kAnnotation = 0x2000;
  static constexpr uint16_t kEnum = 0x4000;
  static constexpr uint16_t kModule = 0x8000;

  // The flags that mean something in each place. Other flags are ignored.
  static constexpr uint16_t kOfClass =
      kPublic | kFinal | kSuper | kInterface | kAbstract | kSynthetic | kAnnotation | kEnum;
  static constexpr uint16_t kOfInnerClass = kOfClass | kPrivate | kProtected | kStatic;
  static constexpr uint16_t kOfField = kPublic | kPrivate | kProtected | kStatic | kFinal |
                                       kVolatile | kTransient | kSynthetic | kEnum;
  static constexpr uint16_t kOfMethod = kPublic | kPrivate | kProtected | kStatic | kFinal |
                                        kSynchronized | kBridge | kVarargs | kNative | kAbstract |
                                        kStrict | kSynthetic;

  constexpr bool has_any(uint16_t mask) const { return (bits & mask) != 0; }
  constexpr bool has_all(uint16_t mask) const { return (bits & mask) == mask; }

  constexpr bool is_public() const { return has_any(kPublic); }
  constexpr bool is_private() const { return has_any(kPrivate); }
  constexpr bool is_protected() const { return has_any(kProtected); }
  constexpr bool is_package_private() const { return !has_any(kPublic | kPrivate | kProtected); }
  constexpr bool is_static() const { return has_any(kStatic); }
  constexpr bool is_final() const { return has_any(kFinal); }
  constexpr bool is_synchronized() const { return has_any(kSynchronized); }
  constexpr bool is_volatile() const { return has_any(kVolatile); }
  constexpr bool is_native() const { return has_any(kNative); }
  constexpr bool is_interface() const { return has_any(kInterface); }
  constexpr bool is_abstract() const { return has_any(kAbstract); }
  constexpr bool is_synthetic() const { return has_any(kSynthetic); }

  uint16_t bits = 0;
};

}  // namespace bromo::classfile
