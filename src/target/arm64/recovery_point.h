// A place that a signal handler can jump back to. Clang has no __builtin_setjmp for AArch64.
#pragma once

#include <csetjmp>

namespace bromo {

struct RecoveryPoint {
  [[noreturn]] void resume() { siglongjmp(buffer, 1); }

  sigjmp_buf buffer;
};

}  // namespace bromo

// False at first, and true after `resume`. It makes no system call.
#define BROMO_RESUMED_AT(point) (sigsetjmp((point).buffer, 0) != 0)
