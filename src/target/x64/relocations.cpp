// How relocations are written into x86-64 code.
#include <cstring>

#include "target/code_buffer.h"
#include "target/operands.h"

namespace bromo {

void apply_relocations(Address code, std::span<const Relocation> relocations,
                       Address constant_table) {
  for (const Relocation& relocation : relocations) {
    const Address field = code + relocation.offset;
    uint64_t value = relocation.target;
    switch (relocation.kind) {
      case RelocationKind::kCodeTarget: value -= field + relocation.width; break;
      case RelocationKind::kLabelAddress: value += code; break;
      case RelocationKind::kConstantSlot: value += constant_table; break;
      default: continue;
    }
    if (relocation.kind != RelocationKind::kCodeTarget && relocation.width == 4)
      value -= window_base;
    BROMO_CHECK(relocation.width == 8 || fits_int32(static_cast<int64_t>(value)));
    std::memcpy(at_address<void>(field), &value, relocation.width);
  }
}

}  // namespace bromo
