#include "target/spin_pause.h"

namespace bromo {

void spin_pause() { __builtin_ia32_pause(); }

}  // namespace bromo
