#include "target/calling_convention.h"

#include "base/units.h"
#include "target/abi.h"

namespace bromo {

uint32_t argument_register_number(uint32_t slot) { return raw(kArgumentRegisters[slot]); }
uint32_t result_register_number() { return raw(kResultRegister); }

}  // namespace bromo
