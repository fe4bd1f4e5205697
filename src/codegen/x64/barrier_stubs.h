// The shared halves of the barriers' slow paths. They keep every register but the flags, and reach
// no safepoint.
#pragma once

#include "base/units.h"
#include "target/x64/registers.h"

namespace bromo::x64 {

struct BarrierStubs {
  // By the register that was just loaded, which it forwards. The scratch register is the address of
  // the slot to heal, or 0.
  Address load[kRegisterCount];
  // These two take the address of a slot in the scratch register, and ignore one of a null object.
  Address heal;
  Address overwrite;
  // Takes a reference in the scratch register.
  Address keep_alive;
};

extern BarrierStubs barrier_stubs;

void generate_barrier_stubs();

}  // namespace bromo::x64
