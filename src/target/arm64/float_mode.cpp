// FPCR holds the whole mode, and no status. It is 0 for Java's.
#include "target/float_mode.h"

namespace bromo {
namespace {

// Returns the mode that it replaces. Writing the register is slow.
uint32_t exchange_mode(uint32_t mode) {
  const auto old = static_cast<uint32_t>(__builtin_arm_rsr64("fpcr"));
  if (old != mode) __builtin_arm_wsr64("fpcr", mode);
  return old;
}

}  // namespace

void set_java_float_mode() { exchange_mode(0); }

JavaFloatModeScope::JavaFloatModeScope() : outer_mode_{exchange_mode(0)} {}

JavaFloatModeScope::~JavaFloatModeScope() { exchange_mode(outer_mode_); }

}  // namespace bromo
