// Where metadata and code lie in the VM's window, and how the window is chosen.
//
//   offset   0            144 MB       160 MB    288 MB   528 MB     2 GB
//            null's page  code index   classes   code     metadata   the Java heap
#pragma once

#include <algorithm>

#include "base/atomic.h"
#include "base/status.h"
#include "layout/objects/link.h"
#include "target/abi.h"

namespace bromo {

struct Code;

// A class id is the index of the granule where its `Class` starts.
inline constexpr uint32_t kClassGranuleShift = 7;
inline constexpr uint32_t kCodeGranuleShift = 6;
inline constexpr uint32_t kMetadataGranuleShift = 6;

inline constexpr size_t kClassSpaceBytes = 128 * kMiB;
// Any code may call any other directly.
inline constexpr size_t kCodeSpaceBytes = std::min(240 * kMiB, kCallRangeBytes);
inline constexpr size_t kMetadataSpaceBytes = 1760 * kMiB - kCodeSpaceBytes;

// A program that is not position-independent lies below these offsets, if it is of the usual size.
inline constexpr size_t kCodeIndexOffset = 144 * kMiB;
inline constexpr size_t kClassSpaceOffset = 160 * kMiB;
inline constexpr size_t kCodeSpaceOffset = kClassSpaceOffset + kClassSpaceBytes;
inline constexpr size_t kMetadataSpaceOffset = kCodeSpaceOffset + kCodeSpaceBytes;

struct AddressSpace {
  Address class_space;
  Address code_space;
  Address metadata_space;
  Link<Code>* code_by_granule;
  size_t indexed_code_bytes;  // How much of the code space `code_by_granule` covers so far.
  // The inspector's copy of another process's space: nothing is allocated or cached in it.
  bool is_copy;
};

[[gnu::visibility("hidden")]] extern AddressSpace address_space;

// Returns the next base to try for the window. The sequence starts at 0, and returns to 0 after the
// last.
Address next_window_base(Address base);
// Sets `window_base` and `address_space`, and maps nothing.
void place_window(Address base);

// Takes the lowest window that also has room for `heap_bytes`, which the heap then reserves by
// itself. Idempotent, so that each test may call it.
Status reserve_address_space(size_t heap_bytes = 0);

constexpr size_t code_index_bytes(size_t code_bytes) {
  return (code_bytes >> kCodeGranuleShift) * sizeof(Link<Code>);
}

// Returns the code whose storage holds `pc`, or null. Safe in a signal handler.
inline Code* code_at(Address pc) {
  const Address offset = pc - address_space.code_space;
  if (offset >= load_acquire(address_space.indexed_code_bytes)) return nullptr;
  return address_space.code_by_granule[offset >> kCodeGranuleShift];
}

enum class Space : uint8_t { kClasses, kCode, kMetadata };

// Returns a zeroed block, aligned to the space's granule, or 0 when the space is full. Any thread
// may allocate and free blocks.
Address allocate_block(Space space, size_t bytes);
void free_block(Space space, Address block, size_t bytes);
// Marks the first `bytes` of the space as allocated. Call it before any `allocate_block`.
void adopt_blocks(Space space, size_t bytes);
// False if the system, which limits the process, would refuse the space a little more than it uses.
// Optional allocations should then fail, so that necessary ones need not.
bool can_grow(Space space);
size_t used_bytes(Space space);
size_t committed_bytes(Space space);

}  // namespace bromo
