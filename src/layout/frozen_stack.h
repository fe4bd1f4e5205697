// The frames and locks of a suspended continuation.
//
// Its StackChunk has a long[] that holds a FrozenStack, the lock entries and the frames, and an
// Object[] with every reference that was in those. So the collector needs to know nothing of it.
// In place of each reference stands the offset of the next, in the order of the Object[]. After
// them, the Object[] has whatever keeps the frames' code and classes alive.
#pragma once

#include <span>
#include <vector>

#include "base/function_ref.h"
#include "layout/thread_record.h"

namespace bromo {

// A StackChunk's two injected fields, and its `bottom`, which the library compares with 0.
inline constexpr uint32_t kChunkWordsOffset = 4;
inline constexpr uint32_t kChunkReferencesOffset = 8;
inline constexpr uint32_t kChunkStateOffset = 12;

// While another thread copies the frames they cannot be thawed.
enum class ChunkState : int32_t { kEmpty, kFrozen, kBeingCopied };

struct FrozenStack {
  Address origin;  // Where the frames started on the stack that they came from.
  void* waiter;    // The runtime's, if it stopped at a monitor.
  uint32_t frame_bytes;
  uint32_t anchor_offset;  // Of the exit frame's link, in the frames.
  uint32_t lock_count;
  uint32_t outer_lock_count;  // How many entries of the lock stack lay below these.
  uint32_t first_reference;   // An offset from `this`; 0 ends the chain.
  uint32_t used_references;   // The elements of the Object[] that are not null.
  Ref awaited_object;         // These two are the thread's.
  bool is_waiting;

  static constexpr size_t size_of(size_t lock_count, size_t frame_bytes) {
    return sizeof(FrozenStack) + lock_count * sizeof(LockEntry) + frame_bytes;
  }

  std::span<LockEntry> locks() { return {at_address<LockEntry>(address_of(this + 1)), lock_count}; }
  Address frames() { return address_of(this) + size_of(lock_count, 0); }

  // These two turn it, in place, into what a stack has to hold. The first takes the Object[]'s
  // elements by index. After the second the frames belong at `start`, called from `entry_fp`.
  void restore_references(FunctionRef<Ref(size_t)> element);
  void relocate(Address start, Address entry_fp, uint32_t new_outer_lock_count);
};

// A private copy of a frozen stack, which reads like a stopped thread. Its references are bare.
class StackCopy : Immovable {
 public:
  // `chunk` holds frames. `load` reads the reference at an offset in an object.
  StackCopy(Ref chunk, FunctionRef<Ref(Ref, size_t)> load);

  // It has an anchor, a lock stack and what the thread waits for, and nothing else.
  const ThreadRecord& thread() const { return thread_; }

 private:
  std::vector<uint64_t> words_;
  ThreadRecord thread_{};
};

}  // namespace bromo
