#include "target/code_patching.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/check.h"
#include "target/arm64/relocation_formats.h"

namespace bromo {
namespace {

void membarrier(int command) {
  if (syscall(SYS_membarrier, command, 0, 0) != 0) {
    fatal("on AArch64, Bromo needs the system call membarrier, as Linux 4.16 and later have it");
  }
}

}  // namespace

const uint32_t kPatchedCallBytes = arm64::kInstructionBytes;

void patch_call(Address pc, Address target) {
  *at_address<uint32_t>(pc) = 0x9400'0000;  // bl
  write_relocation(pc, arm64::kBranch26, target);
}

// `bl` is among the few instructions that may be changed while another core executes them.
void retarget_call(Address return_pc, Address target) {
  write_relocation(return_pc - arm64::kInstructionBytes, arm64::kBranch26, target);
}

void synchronize_contexts() {
  [[maybe_unused]] static const bool is_registered =
      (membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE), true);
  membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
}

}  // namespace bromo
