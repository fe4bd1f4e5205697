// A place that a signal handler can jump back to. The compiler's own costs three stores.
#pragma once

namespace bromo {

struct RecoveryPoint {
  [[noreturn]] void resume() { __builtin_longjmp(words, 1); }

  void* words[5];
};

}  // namespace bromo

// False at first, and true after `resume`.
#define BROMO_RESUMED_AT(point) (__builtin_setjmp((point).words) != 0)
