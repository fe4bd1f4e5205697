#include "base/os/build_id.h"

#include <elf.h>

#include <cstring>
#include <span>

#include "base/check.h"
#include "base/units.h"

extern "C" const Elf64_Ehdr __ehdr_start;

namespace bromo {

uint64_t build_id() {
  const Address base = address_of(&__ehdr_start);
  for (const Elf64_Phdr& segment :
       std::span{at_address<Elf64_Phdr>(base + __ehdr_start.e_phoff), __ehdr_start.e_phnum}) {
    if (segment.p_type != PT_NOTE) continue;
    const Address end = base + segment.p_vaddr + segment.p_memsz;
    for (Address next = base + segment.p_vaddr; next < end;) {
      const Elf64_Nhdr& note = *at_address<Elf64_Nhdr>(next);
      const Address contents = next + sizeof note + align_up(note.n_namesz, 4);
      if (note.n_type == NT_GNU_BUILD_ID) {
        uint64_t id = 0;
        std::memcpy(&id, at_address<void>(contents), sizeof id);
        return id;
      }
      next = contents + align_up(note.n_descsz, 4);
    }
  }
  fatal("the VM was linked without a build id");
}

}  // namespace bromo
