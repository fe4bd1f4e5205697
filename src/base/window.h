// The range of addresses in which the VM keeps its metadata, code and heap, each at a fixed offset.
// Links and references count from its base, which is 0 unless something else has the low addresses.
#pragma once

#include "base/units.h"

namespace bromo {

// The alignment of the window's base: the low half of an address in the window's first 4 GB is thus
// its offset.
inline constexpr size_t kWindowAlignment = 4 * kGiB;

// Set once, before there is any metadata or generated code.
[[gnu::visibility("hidden")]] inline constinit Address window_base = 0;

// Returns the offset of an address in metadata or code. Given an offset, returns it unchanged.
constexpr uint32_t window_offset(Address address) { return static_cast<uint32_t>(address); }

}  // namespace bromo
