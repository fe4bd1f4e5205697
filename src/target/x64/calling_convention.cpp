#include "target/calling_convention.h"

#include "base/units.h"
#include "target/x64/calling_convention.h"

namespace bromo {

uint32_t argument_register_number(uint32_t slot) { return raw(x64::kArgumentRegisters[slot]); }
uint32_t result_register_number() { return raw(x64::kResultRegister); }

}  // namespace bromo
