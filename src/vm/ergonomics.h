// The sizes that the VM chooses when the command line does not.
#pragma once

#include <string>

#include "base/options.h"
#include "vm/machine.h"

namespace bromo::vm {

// Settles the processor count, the stack and the heap. Returns the complaint, or nothing.
std::string fit_to_machine(Options& options, const Machine& machine);

}  // namespace bromo::vm
