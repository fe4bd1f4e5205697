// The sizes that the VM chooses when the command line does not.
#pragma once

#include "base/options/options.h"
#include "base/os/machine.h"
#include "base/status.h"

namespace bromo::vm {

// Settles the processor count, the stack and the heap.
Status fit_to_machine(Options& options, const Machine& machine);

// Tells the heap of a change to the control group's memory limit. Only one thread calls this.
void follow_memory_limit();

}  // namespace bromo::vm
