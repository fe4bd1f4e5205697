#pragma once

#include <cstdint>

namespace bromo {

// What the class library keeps in a thread's `threadStatus`: JVMTI's state bits.
enum class JavaThreadStatus : int32_t {
  kNew = 0,
  kTerminated = 0x2,
  kRunnable = 0x5,
  kSleeping = 0xE1,
  kWaiting = 0x191,
  kTimedWaiting = 0x1A1,
  kParked = 0x291,
  kTimedParked = 0x2A1,
  kBlocked = 0x401,
};

}  // namespace bromo
