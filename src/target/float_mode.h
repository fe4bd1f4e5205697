// Java rounds to nearest, keeps subnormal numbers and never traps. C code may have changed any of
// that for its thread, and a new thread inherits the change.
#pragma once

#include <cstdint>

#include "base/units.h"

namespace bromo {

void set_java_float_mode();

// Sets Java's mode while it lasts, and then gives the caller its own back.
class JavaFloatModeScope : Immovable {
 public:
  JavaFloatModeScope();
  ~JavaFloatModeScope();

 private:
  uint32_t outer_mode_;
};

}  // namespace bromo
