// The relocation formats that AArch64 adds to the plain words of target/relocation.h.
#pragma once

#include "target/relocation.h"

namespace bromo::arm64 {

inline constexpr uint32_t kInstructionBytes = 4;

inline uint32_t instruction_at(Address place) { return *at_address<uint32_t>(place); }

// The distance to an address, in instructions: of `b` and `bl`; of `b.cond`, `cbz` and a load of a
// literal; of `tbz`.
inline constexpr RelocationFormat kBranch26 = RelocationFormat::kFirstOfInstructionSet;
inline constexpr RelocationFormat kBranch19{raw(kBranch26) + 1};
inline constexpr RelocationFormat kBranch14{raw(kBranch26) + 2};
// An address, in an `adrp` and an `add`.
inline constexpr RelocationFormat kPageAndOffset{raw(kBranch26) + 3};
// A value, in a `movz` and one or three `movk`.
inline constexpr RelocationFormat kMoveWide32{raw(kBranch26) + 4};
inline constexpr RelocationFormat kMoveWide64{raw(kBranch26) + 5};

// In bytes, in either direction.
constexpr uint32_t reach_of(RelocationFormat branch) {
  return branch == kBranch14 ? 32 * kKiB : branch == kBranch19 ? kMiB : 128 * kMiB;
}

}  // namespace bromo::arm64
