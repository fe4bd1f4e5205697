// The places in generated code whose bytes depend on where something lies.
#pragma once

#include <cstdint>

#include "base/units.h"

namespace bromo {

enum class RelocationKind : uint8_t {
  kNone,
  // Fixed up whenever the code is copied to its place.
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

constexpr bool depends_on_placement(RelocationKind kind) {
  return kind == RelocationKind::kCodeTarget || kind == RelocationKind::kLabelAddress ||
         kind == RelocationKind::kConstantSlot;
}

// How the bytes at a place hold a value. Each instruction set adds those of its instructions.
enum class RelocationFormat : uint8_t {
  kWord32,
  kWord64,
  kWindowOffset32,  // An address, as its offset in the VM's window.
  kFirstOfInstructionSet,
};

struct Relocation {
  uint32_t offset;  // Of its place, from the start of the code.
  RelocationKind kind;
  RelocationFormat format;
  uint64_t target;
};

// Each instruction set implements these two. An address is always the value itself, even where the
// format holds the distance to it. A value that the format cannot hold stops the VM.
uint64_t read_relocation(Address place, RelocationFormat format);
void write_relocation(Address place, RelocationFormat format, uint64_t value);

}  // namespace bromo
