// What one method does with one object, as far as an exception's maker needs to know.
#pragma once

#include "classfile/method_code.h"

namespace bromo::classfile {

// How the object gets into the frame, at some bci.
enum class ObjectSource : uint8_t {
  kReceiver,     // It is `this` in a constructor, which passes it to the next one there.
  kConstructed,  // It comes from a `new`, and the invokespecial there calls its constructor.
  kResult,       // The invoke there returns it.
  kCaught,       // The handler that starts there gets it.
};

// The uses on all paths. Constructing the object, testing its class and accessing its fields are
// not listed.
struct ObjectUses {
  static constexpr uint8_t kEscapes = 1;      // Any use that has no flag of its own.
  static constexpr uint8_t kAsksMessage = 2;  // It is the receiver of `getMessage()`.
  static constexpr uint8_t kReturned = 4;
  static constexpr uint8_t kThrown = 8;  // By a single athrow. With more, the object escapes.

  bool has(uint8_t flag) const { return (flags & flag) != 0; }

  uint16_t thrown_at = 0;
  uint8_t flags = 0;
};

// The object counts as escaping if the instruction at `bci` is not what `source` says.
ObjectUses find_object_uses(const MethodBody& method, ObjectSource source, Bci bci);

}  // namespace bromo::classfile
