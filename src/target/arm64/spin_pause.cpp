#include "target/spin_pause.h"

namespace bromo {

// As Masm::spin_hint.
void spin_pause() { asm volatile("isb"); }

}  // namespace bromo
