// How the interpreter runs tableswitch and lookupswitch.
#pragma once

#include "layout/method.h"

namespace bromo::baseline {

// The instruction that `key` leads to. It counts the case if the method has a profile.
const uint8_t* take_switch(const Method* method, const uint8_t* instruction, int32_t key);

}  // namespace bromo::baseline
