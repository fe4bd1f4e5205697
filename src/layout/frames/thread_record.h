// The part of a thread that generated code reads and writes, and that the inspector reads.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/units.h"
#include "layout/frames/handle_segment.h"

namespace bromo {

class Thread;  // Derives from ThreadRecord, which lies at its start.
struct Class;
enum class RegionKind : uint8_t;

// Only a running thread may touch the heap or its own frames. In the other two states a safepoint
// does not wait for it.
enum class ThreadState : uint32_t { kRunning, kNative, kBlocked };

// One acquisition of a monitor. The lock stack alone says who owns what.
struct LockEntry {
  Ref object;
  uint32_t is_recursive;  // An older entry, JNI or a reservation holds the same object.
};

// A gap in the lock stack, for the locks of a mounted virtual thread's frames that are still frozen
// (frozen_stack.h). The gap's last entry matches no object, and its others hold garbage.
struct FrozenLocks {
  Ref chunk;  // Null if there is no gap.
  uint32_t first;
  uint32_t end;
};

// The bits of `ThreadRecord::barriers`.
inline constexpr uint8_t kLoadBarrier = 1;      // A loaded reference may need forwarding.
inline constexpr uint8_t kMarkingBarrier = 2;   // SATB: an overwritten reference must be marked.
inline constexpr uint8_t kClearingBarrier = 4;  // A weak reference may lead to a dead object.

inline constexpr uint32_t kNothingMoves = ~uint32_t{0};

// The bits of `ThreadRecord::traced_events`: what a tool wants to be told of the thread.
inline constexpr uint8_t kTraceInstructions = 1;
inline constexpr uint8_t kTraceCalls = 2;    // The entries and returns of all methods.
inline constexpr uint8_t kTraceReturns = 4;  // Returns from interpreted frames.
inline constexpr uint8_t kTraceCatches = 8;
inline constexpr uint8_t kOnlyInterpret = 16;  // The thread's calls enter no compiled code.

inline constexpr uint32_t kCardShift = 9;
inline constexpr uint8_t kDirtyCard = 1;

inline constexpr Address kPollArmed = 0;
inline constexpr Address kPollDisarmed = ~Address{0};

// Set in `ThreadRecord::anchor` when it is the frame of a native method, not an exit frame.
inline constexpr Address kNativeAnchor = 1;

struct ThreadRecord {
  const void* jni_functions;  // First, so that a JNIEnv* is the thread.

  // A safepoint poll takes its slow path when the stack pointer is above this word. It is
  // kPollArmed, or a watermark that catches the return from one frame, or kPollDisarmed.
  Address poll_word;
  Address stack_limit;  // No Java frame goes below it.

  // The thread-local allocation buffer (TLAB), already zeroed.
  Address allocation_top;
  Address allocation_limit;

  // A reference store sets the byte at `card_table + (slot address >> kCardShift)` to kDirtyCard.
  Address card_table;

  // The lock stack, which grows upwards. Below the base lies an entry that matches no object.
  LockEntry* lock_top;
  LockEntry* lock_limit;
  LockEntry* lock_base;

  Ref* handle_top;  // Grows upwards.

  // The frame pointer of the newest frame, while the thread is outside Java code; otherwise 0.
  Address anchor;

  // A reference at or below this needs no load barrier. It is kNothingMoves unless kLoadBarrier is
  // set.
  uint32_t forwarding_floor;
  uint8_t barriers;
  uint8_t traced_events;
  bool allocation_has_paused;  // The last allocation through the runtime has let a pause happen.
  ThreadState state;
  const RegionKind* region_kinds;  // By region index, for a load barrier that is often armed.

  // What a header is, with all bits set outside Header::kReservationMask, if this thread has
  // reserved the lock, and if it may do so. Both are 0 while it reserves no locks.
  uint32_t reserved_header;
  uint32_t reservable_header;

  Ref pending_exception;
  Ref current_thread;  // What Thread.currentThread returns.
  Ref carrier_thread;
  Ref scoped_value_cache;

  uint64_t runtime_arguments[3];  // For Stubs::call_runtime.

  Thread* next;  // In the list of all threads.
  int os_id;
  int32_t calls_until_sample;  // Counts down the dispatched calls of optimized code.
  Address stack_bottom;
  Address stack_top;
  HandleSegment* first_handles;

  // One entry for each JNI MonitorEnter. JNI locks need not nest, or end with a frame.
  std::vector<Ref> jni_locks;
  Ref awaited_object;          // The monitor that the thread is entering or waiting on.
  bool is_waiting;             // In Object.wait, as opposed to entering.
  const Class* awaited_class;  // A class whose initialiser another thread is running.
  FrozenLocks frozen_locks;

  // The lock stack's entries above the gap, and then those below it.
  std::array<std::span<LockEntry>, 2> thawed_locks() const {
    return {{{lock_base + frozen_locks.end, lock_top}, {lock_base, frozen_locks.first}}};
  }
};

}  // namespace bromo
