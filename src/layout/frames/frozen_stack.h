// The frames and locks of a continuation that are not on a stack.
//
// A continuation's StackChunk has a long[] that holds a FrozenStack, and an Object[] with every
// reference that was in the frames and locks. So the collector needs to know nothing of the format.
// Both arrays are stacks of segments, oldest first. Freezing pushes the frames that are on the
// thread's stack, and thawing pops one segment, so neither touches the frames that have not run,
// nor their locks.
//
// A segment is thawed to where it would lie if all segments were thawed, so the older ones fit the
// gap above it:
//
//   | newest segment | link to the entry | gap                          | entry frame |
//                    | link to its newest frame | next segment | link to the entry |
//
// Thawing the next segment thus overwrites the link that stood in for it. The lock stack has a gap
// of the same kind (ThreadRecord::frozen_locks).
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "layout/frames/frame.h"
#include "layout/frames/thread_record.h"

namespace bromo {

// A StackChunk's two injected fields, and its `bottom`, which the library compares with 0.
inline constexpr uint32_t kChunkWordsOffset = 4;
inline constexpr uint32_t kChunkReferencesOffset = 8;
inline constexpr uint32_t kChunkStampOffset = 12;

// The chunk's stamp: 0 while the continuation runs, though the chunk may hold its older frames.
// Otherwise it differs from one suspension to the next, so it is the sequence lock of a thread that
// copies the frames.
inline uint32_t& stamp_of(Ref chunk) { return chunk.field<uint32_t>(kChunkStampOffset); }

// A run of frozen frames. Its lock entries and then its frames follow the struct. Its elements of
// the Object[] are, in this order, the objects of those locks, the references in the frames, and
// the keepers of the frames' code.
struct FrozenSegment {
  // In place of each reference, the frames hold the offset of the next, and the last holds this
  // value.
  static constexpr uint32_t kNoReference = ~uint32_t{0};

  Address origin;  // Where the frames started on the stack that they came from.
  uint32_t older;  // The offset of the next segment in the FrozenStack, or 0.
  uint32_t frame_bytes;
  uint32_t gap_bytes;      // From the end of these frames to the end of the oldest segment.
  uint32_t anchor_offset;  // Where in the frames the link to the newest frame lies.
  uint32_t lock_count;
  uint32_t older_lock_count;  // The locks of all older segments.
  uint32_t outer_lock_count;  // How many entries of the lock stack lay below the continuation's.
  uint32_t first_reference;   // An offset in the frames.
  uint32_t first_element;
  uint32_t end_element;

  static constexpr size_t size_of(size_t lock_count, size_t frame_bytes) {
    return sizeof(FrozenSegment) + lock_count * sizeof(LockEntry) + frame_bytes;
  }

  LockEntry* locks() const { return at_address<LockEntry>(address_of(this + 1)); }
  Address frames() const { return address_of(this) + size_of(lock_count, 0); }
  Address start_below(Address entry_fp) const {
    return ContinuationEntry::end_of_frames(entry_fp) - gap_bytes - frame_bytes;
  }

  // Writes to `image` what a stack has to hold at `start_below(entry_fp)`. `element` gives an
  // element of the Object[] by its index.
  [[gnu::always_inline]] void copy_frames(Address image, Address entry_fp,
                                          uint32_t new_outer_lock_count, auto element) const {
    const Address source = frames();
    const uint32_t bytes = frame_bytes;
    std::memcpy(at_address<void>(image), at_address<void>(source), bytes);
    for (uint32_t offset = first_reference, index = first_element + lock_count, end = end_element;
         offset < bytes && index < end; offset = *at_address<uint32_t>(source + offset)) {
      *at_address<Ref>(image + offset) = element(index++);
    }
    if (start_below(entry_fp) != origin || new_outer_lock_count != outer_lock_count)
      relocate(image, entry_fp, new_outer_lock_count);
  }

  // Writes the locks to their places among all those of the continuation.
  void copy_locks(LockEntry* all_locks, auto element) const {
    for (uint32_t i = 0; i < lock_count; ++i)
      all_locks[older_lock_count + i] = {element(first_element + i), locks()[i].is_recursive};
  }

  // Adapts the frames' links and lock marks in a copy to another entry frame.
  void relocate(Address image, Address entry_fp, uint32_t new_outer_lock_count) const;
};

struct FrozenStack {
  // The runtime's record of the wait, if the continuation stopped at a monitor. That monitor's
  // object is then the newest segment's last element.
  void* waiter;
  ThreadRecord* carrier;  // While the continuation runs.
  uint32_t newest;        // The offset of the newest segment, or 0.
  uint32_t suspension_count : 31;
  uint32_t is_waiting : 1;  // ThreadRecord::is_waiting.

  static FrozenStack& in(Ref words) { return words.field<FrozenStack>(kArrayElementsOffset); }

  FrozenSegment& segment_at(uint32_t offset) const {
    return *at_address<FrozenSegment>(address_of(this) + offset);
  }
};

// Returns the object that a reference stands for, without changing the heap.
using Resolver = FunctionRef<Ref(Ref)>;

// The elements of a chunk's two arrays, or a copy of them. They may be damaged or half written.
struct ChunkContents {
  static ChunkContents of(Ref chunk, Resolver resolve);

  // Visits the segments, newest first, while `visit` returns true. Returns false if a segment does
  // not fit the arrays.
  bool for_each_segment(FunctionRef<bool(const FrozenSegment&)> visit) const;
  // All the locks, oldest first.
  std::vector<LockEntry> locks(Resolver resolve) const;
  // What FrozenSegment's copying functions take.
  auto element_reader(Resolver resolve) const {
    return [this, resolve](size_t index) { return resolve(references[index]); };
  }

  std::span<const uint64_t> words;
  std::span<const Ref> references;
};

// A private copy of a frozen stack, which reads like a stopped thread. The collector does not
// update its references.
class StackCopy : Immovable {
 public:
  // The contents are those of a suspended continuation.
  StackCopy(const ChunkContents& contents, Resolver resolve);

  // The record has only an anchor, a lock stack and what the thread waits for.
  const ThreadRecord& thread() const { return thread_; }

 private:
  std::vector<uint64_t> frames_;
  std::vector<LockEntry> locks_;
  ThreadRecord thread_{};
};

}  // namespace bromo
