// The places in generated code whose bytes depend on where something lies.
#pragma once

#include <cstdint>

#include "base/units.h"

namespace bromo {

enum class RelocationKind : uint8_t {
  kNone,
  // Fixed up whenever the code is copied to its place. An address in a 32-bit field is an offset
  // in the VM's window.
  kCodeTarget,    // A call or jump to the absolute address `target`.
  kLabelAddress,  // The absolute address of the byte at offset `target` of this same code.
  kConstantSlot,  // The address of the byte at offset `target` of the method's constant table.
  // Valid wherever the code lies in this process; `target` is the embedded value:
  kMetadata,         // The link of a class, method, profile or other VM structure.
  kClassId,          //
  kHeader,           // That of a new object.
  kSecondaryHash,    // Class::secondary_hash.
  kRuntimeFunction,  // An address inside a shared library.
};

struct Relocation {
  uint32_t offset;  // Of the field, from the start of the code.
  RelocationKind kind;
  uint8_t width;  // Of the field, in bytes: 4 or 8.
  uint64_t target;
};

}  // namespace bromo
