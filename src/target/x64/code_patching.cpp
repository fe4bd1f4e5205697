#include "target/code_patching.h"

#include "target/x64/relocation_formats.h"

namespace bromo {

const uint32_t kPatchedCallBytes = 5;

void patch_call(Address pc, Address target) {
  constexpr uint8_t kCallOpcode = 0xE8;
  *at_address<uint8_t>(pc) = kCallOpcode;
  write_relocation(pc + sizeof kCallOpcode, x64::kRelative32, target);
}

// The processor keeps its instruction caches coherent, and fetches again whatever a store changes.
void publish_code(Address /*start*/, size_t /*bytes*/) {}

}  // namespace bromo
