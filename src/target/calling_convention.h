// The calling convention as the runtime sees it in `SavedRegisters`: by hardware numbers.
#pragma once

#include <cstdint>

namespace bromo {

uint32_t argument_register_number(uint32_t slot);
uint32_t result_register_number();

}  // namespace bromo
