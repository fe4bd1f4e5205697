// The one reservation that holds all metadata and code. The Java heap starts above it, at 2 GB.
#pragma once

#include <string>
#include "base/units.h"
#include "layout/link.h"

namespace bromo {

struct Code;

// A class id is the index of the granule where its `Class` starts.
inline constexpr uint32_t kClassGranuleShift = 7;
inline constexpr uint32_t kCodeGranuleShift = 6;

inline constexpr size_t kClassSpaceBytes = 128 * kMiB;
inline constexpr size_t kCodeSpaceBytes = 240 * kMiB;
// The smaller one is for a process that has few addresses to spare.
inline constexpr size_t kMetadataSpaceBytes = 1520 * kMiB;
inline constexpr size_t kSmallMetadataSpaceBytes = 640 * kMiB;

struct AddressSpace {
  Address class_space;
  Address code_space;
  Address metadata_space;
  size_t metadata_bytes;
  Link<Code>* code_by_granule;
  bool is_copy;  // Of another process's, in the inspector: nothing is allocated or cached in it.
};

// Written only by `reserve_address_space`, or by the inspector.
extern AddressSpace address_space;

// Says why if it cannot. Idempotent, so that each test may call it.
std::string reserve_address_space();

// The code whose storage holds `pc`, or null. Safe in a signal handler.
inline Code* code_at(Address pc) {
  const Address offset = pc - address_space.code_space;
  if (offset >= kCodeSpaceBytes) return nullptr;
  return address_space.code_by_granule[offset >> kCodeGranuleShift];
}

enum class Space : uint8_t { kClasses, kCode, kMetadata };

// Zeroed and aligned to the space's granule; 0 when the space is full. Any thread may call these.
Address allocate_block(Space space, size_t bytes);
void free_block(Space space, Address block, size_t bytes);
// Before the first of those: takes the start of the space as allocated.
void adopt_blocks(Space space, size_t bytes);
size_t used_bytes(Space space);
size_t committed_bytes(Space space);

}  // namespace bromo
