// Generated code and libm compute in SSE registers, so only MXCSR matters. Writing it is slow.
#include "target/float_mode.h"

#include <xmmintrin.h>

namespace bromo {
namespace {

constexpr uint32_t kJavaMode = _MM_MASK_MASK | _MM_ROUND_NEAREST;

bool is_java_mode(uint32_t mode) { return (mode & ~_MM_EXCEPT_MASK) == kJavaMode; }

}  // namespace

void set_java_float_mode() {
  if (!is_java_mode(_mm_getcsr())) _mm_setcsr(kJavaMode);
}

JavaFloatModeScope::JavaFloatModeScope() : outer_mode_{_mm_getcsr()} {
  if (!is_java_mode(outer_mode_)) _mm_setcsr(kJavaMode);
}

JavaFloatModeScope::~JavaFloatModeScope() {
  if (!is_java_mode(outer_mode_)) _mm_setcsr(outer_mode_);
}

}  // namespace bromo
