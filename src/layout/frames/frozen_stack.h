// The frames and locks of a continuation that are not on a stack.
//
// Its StackChunk has a long[] that holds a FrozenStack, and an Object[] with every reference that
// was in the frames and locks. So the collector needs to know nothing of it. Both arrays are stacks
// of segments, oldest first. Freezing pushes the frames that are on the thread's stack, and thawing
// pops one segment, so neither touches the frames that have not run.
//
// A segment is thawed to where it would lie if all were, so older ones fit the gap above it:
//
//   | newest segment | link to the entry | gap                          | entry frame |
//                    | link to its newest frame | next segment | link to the entry |
//
// Thawing the next segment thus overwrites the link that stood in for it.
#pragma once

#include <span>
#include <vector>

#include "base/function_ref.h"
#include "layout/frames/frame.h"
#include "layout/frames/thread_record.h"

namespace bromo {

// A StackChunk's two injected fields, and its `bottom`, which the library compares with 0.
inline constexpr uint32_t kChunkWordsOffset = 4;
inline constexpr uint32_t kChunkReferencesOffset = 8;
inline constexpr uint32_t kChunkStateOffset = 12;

// While another thread copies the frames they cannot be thawed. The chunk of a continuation that
// is running is kEmpty, though it may hold older frames.
enum class ChunkState : int32_t { kEmpty, kFrozen, kBeingCopied };

// Its lock entries and then its frames follow it. In place of each reference stands the offset of
// the next, in the order of the Object[]. The segment's last elements there keep its code alive.
struct FrozenSegment {
  Address origin;  // Where the frames started on the stack that they came from.
  uint32_t older;  // The offset of the next segment in the FrozenStack, or 0.
  uint32_t frame_bytes;
  uint32_t gap_bytes;         // From the frames' end to that of the oldest segment.
  uint32_t anchor_offset;     // Of the link to the newest frame, in the frames.
  uint32_t lock_count;        // The newest segment has all of the continuation's locks.
  uint32_t outer_lock_count;  // How many entries of the lock stack lay below those.
  uint32_t first_reference;   // An offset from `this`; 0 ends the chain.
  uint32_t first_element;
  uint32_t end_element;
  Ref awaited_object;  // The thread's, in the newest segment.

  static constexpr size_t size_of(size_t lock_count, size_t frame_bytes) {
    return sizeof(FrozenSegment) + lock_count * sizeof(LockEntry) + frame_bytes;
  }

  std::span<LockEntry> locks() { return {at_address<LockEntry>(address_of(this + 1)), lock_count}; }
  Address frames() const { return address_of(this) + size_of(lock_count, 0); }
  Address start_below(Address entry_fp) const {
    return ContinuationEntry::end_of_frames(entry_fp) - gap_bytes - frame_bytes;
  }

  // These two turn it, in place, into what a stack has to hold at `start_below(entry_fp)`. The
  // first takes the Object[]'s elements by index.
  void restore_references(auto element) {
    size_t index = first_element;
    for (uint32_t offset = std::exchange(first_reference, 0); offset != 0;) {
      offset = std::exchange(*at_address<Ref>(address_of(this) + offset), element(index++)).bits();
    }
  }
  void relocate(Address entry_fp, uint32_t new_outer_lock_count);
};

struct FrozenStack {
  void* waiter;     // The runtime's, if it stopped at a monitor.
  uint32_t newest;  // The offset of that segment, or 0.
  bool is_waiting;  // The thread's.

  static FrozenStack& in(Ref words) { return words.field<FrozenStack>(kArrayElementsOffset); }

  FrozenSegment& segment_at(uint32_t offset) {
    return *at_address<FrozenSegment>(address_of(this) + offset);
  }
};

// Gives the object that a reference stands for, without changing the heap.
using Resolver = FunctionRef<Ref(Ref)>;

// Newest first, while `visit` returns true. False if the chunk is damaged or half written.
bool for_each_segment(Ref chunk, Resolver resolve, FunctionRef<bool(const FrozenSegment&)> visit);

// A private copy of a segment, as a stack has to hold it below that entry frame.
class SegmentCopy {
 public:
  SegmentCopy(Ref chunk, Resolver resolve, const FrozenSegment& original, Address entry_fp,
              uint32_t outer_lock_count);

  FrozenSegment* operator->() { return at_address<FrozenSegment>(address_of(words_.data())); }

 private:
  std::vector<uint64_t> words_;
};

// A private copy of a frozen stack, which reads like a stopped thread. Its references are bare.
class StackCopy : Immovable {
 public:
  // `chunk` is that of a suspended continuation.
  StackCopy(Ref chunk, Resolver resolve);

  // It has an anchor, a lock stack and what the thread waits for, and nothing else.
  const ThreadRecord& thread() const { return thread_; }

 private:
  std::vector<uint64_t> frames_;
  std::vector<LockEntry> locks_;
  ThreadRecord thread_{};
};

}  // namespace bromo
