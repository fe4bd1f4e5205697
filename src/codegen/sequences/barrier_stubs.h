// The shared halves of the barriers' slow paths. They keep every register, and reach
// no safepoint.
#pragma once

#include "base/units.h"
#include "target/abi.h"

namespace bromo::codegen {

struct BarrierStubs {
  // By the register that was just loaded, which it forwards. The scratch register is the address of
  // the slot to heal, or 0.
  Address load[kRegisterCount];
  // By the register that holds a referent, which it may make null. It changes the scratch register.
  Address weak[kRegisterCount];
  // These two take the address of a slot in the scratch register. The first comes before a store,
  // changes that register, and ignores a slot of a null object; the second before an atomic one.
  Address overwrite;
  Address exchange;
};

extern BarrierStubs barrier_stubs;

void generate_barrier_stubs();

// False if no collection runs beside the program. Code then needs only its card marks.
bool barriers_can_be_armed();

}  // namespace bromo::codegen
