#include "target/code_patching.h"

#include <cstring>

namespace bromo {

const uint32_t kPatchedCallBytes = 5;

void patch_call(Address pc, Address target) {
  constexpr uint8_t kCallOpcode = 0xE8;
  const auto distance = static_cast<int32_t>(target - (pc + kPatchedCallBytes));
  *at_address<uint8_t>(pc) = kCallOpcode;
  std::memcpy(at_address<void>(pc + 1), &distance, sizeof distance);
}

}  // namespace bromo
