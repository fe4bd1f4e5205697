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

// A program that is not position-independent lies below these, if it is of the usual size.
inline constexpr size_t kCodeIndexOffset = 144 * kMiB;
inline constexpr size_t kClassSpaceOffset = 160 * kMiB;
inline constexpr size_t kCodeSpaceOffset = kClassSpaceOffset + kClassSpaceBytes;
inline constexpr size_t kMetadataSpaceOffset = kCodeSpaceOffset + kCodeSpaceBytes;

struct AddressSpace {
  Address class_space;
  Address code_space;
  Address metadata_space;
  Link<Code>* code_by_granule;
  size_t indexed_code_bytes;  // How much of the code space that table covers so far.
  bool is_copy;  // Of another process's, in the inspector: nothing is allocated or cached in it.
};

[[gnu::visibility("hidden")]] extern AddressSpace address_space;

// The bases that a window can have are 0 and its successors, of which the last is followed by 0.
Address next_window_base(Address base);
// Sets `window_base` and `address_space`, and maps nothing.
void place_window(Address base);

// Takes the lowest window that also has room for `heap_bytes`, which the heap then reserves by
// itself. Idempotent, so that each test may call it.
Status reserve_address_space(size_t heap_bytes = 0);

constexpr size_t code_index_bytes(size_t code_bytes) {
  return (code_bytes >> kCodeGranuleShift) * sizeof(Link<Code>);
}

// The code whose storage holds `pc`, or null. Safe in a signal handler.
inline Code* code_at(Address pc) {
  const Address offset = pc - address_space.code_space;
  if (offset >= load_acquire(address_space.indexed_code_bytes)) return nullptr;
  return address_space.code_by_granule[offset >> kCodeGranuleShift];
}

enum class Space : uint8_t { kClasses, kCode, kMetadata };

// Zeroed and aligned to the space's granule; 0 when the space is full. Any thread may call these.
Address allocate_block(Space space, size_t bytes);
void free_block(Space space, Address block, size_t bytes);
// Before the first of those: takes the start of the space as allocated.
void adopt_blocks(Space space, size_t bytes);
// False if the system, which limits the process, would refuse the space a little more than it uses.
// What can do without more memory should then fail, so that the rest need not.
bool can_grow(Space space);
size_t used_bytes(Space space);
size_t committed_bytes(Space space);

}  // namespace bromo
