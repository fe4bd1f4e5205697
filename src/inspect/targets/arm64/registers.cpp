#include <elf.h>
#include <sys/user.h>

#include <bit>

#include "inspect/targets/target.h"
#include "target/abi.h"

namespace bromo::inspect {

const uint16_t kElfMachine = EM_AARCH64;

heapwalk::ThreadRegisters decode_registers(int os_id, const elf_gregset_t& registers) {
  const auto r = std::bit_cast<user_regs_struct>(registers);
  return {os_id,
          {r.pc, r.sp, r.regs[raw(kFramePointer)], r.regs[raw(kLinkRegister)]},
          {r.regs, r.regs + raw(kThreadRegister)}};
}

}  // namespace bromo::inspect
