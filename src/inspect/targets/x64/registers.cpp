#include <elf.h>
#include <sys/user.h>

#include <bit>

#include "inspect/targets/target.h"

namespace bromo::inspect {

const uint16_t kElfMachine = EM_X86_64;

heapwalk::ThreadRegisters decode_registers(int os_id, const elf_gregset_t& registers) {
  const auto r = std::bit_cast<user_regs_struct>(registers);
  return {
      os_id,
      {r.rip, r.rsp, r.rbp},
      {r.rax, r.rcx, r.rdx, r.rbx, r.rsi, r.rdi, r.r8, r.r9, r.r10, r.r11, r.r12, r.r13, r.r14}};
}

}  // namespace bromo::inspect
