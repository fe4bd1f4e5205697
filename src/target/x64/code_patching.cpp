#include "target/code_patching.h"

#include "base/atomic.h"
#include "target/x64/relocation_formats.h"

namespace bromo {

const uint32_t kPatchedCallBytes = 5;

void patch_call(Address pc, Address target) {
  constexpr uint8_t kCallOpcode = 0xE8;
  *at_address<uint8_t>(pc) = kCallOpcode;
  write_relocation(pc + sizeof kCallOpcode, x64::kRelative32, target);
}

void retarget_call(Address return_pc, Address target) {
  const Address place = return_pc - sizeof(int32_t);
  uint64_t& word = *at_address<uint64_t>(align_down(place, sizeof(uint64_t)));
  const uint32_t shift = 8 * (place % sizeof(uint64_t));
  const uint64_t distance = static_cast<uint32_t>(target - return_pc);
  store_relaxed(word, (word & ~(uint64_t{UINT32_MAX} << shift)) | distance << shift);
}

// The processor keeps its instruction caches coherent, and fetches again whatever a store changes.
void synchronize_contexts() {}

}  // namespace bromo
