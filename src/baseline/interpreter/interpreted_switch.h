// How the interpreter runs tableswitch and lookupswitch.
#pragma once

#include "layout/metadata/method.h"

namespace bromo::baseline {

// The instruction that `key` leads to. It counts the case if the method has a profile.
Link<const uint8_t> take_switch(Link<const Method> method, Link<const uint8_t> instruction,
                                int32_t key);

}  // namespace bromo::baseline
