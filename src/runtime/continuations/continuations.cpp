#include "runtime/continuations/continuations.h"

#include <algorithm>
#include <atomic>

#include "heap/access.h"
#include "layout/frames/frozen_stack.h"
#include "linker/tables/library_members.h"
#include "runtime/entry_points.h"
#include "threads/stubs.h"

namespace bromo::runtime {
namespace {

using linker::BootClass;
using linker::BootField;

BootField current_continuation{library::thread_class, "cont"};

constinit BootClass continuation_class{"jdk/internal/vm/Continuation"};
BootField chunk_field{continuation_class, "tail"};
BootField done_field{continuation_class, "done"};
BootField parent_field{continuation_class, "parent"};
BootField scope_field{continuation_class, "scope"};
BootField pin_count_field{continuation_class, "<pins>"};
linker::BootMethod enter_method{continuation_class, "enter", "(Ljdk/internal/vm/Continuation;Z)V"};

constinit BootClass chunk_class{"jdk/internal/vm/StackChunk"};

// Carriers enter at slightly different depths. Frames that fitted one carrier must fit the others,
// so they may reach this far past the stack limit; the next call then overflows as usual.
constexpr size_t kThawAllowanceBytes = 32 * kKiB;

// As BootField::get, but in line.
Ref load_field(Ref object, BootField& field) {
  return heap::load_reference(object, field.offset());
}

constexpr auto kThroughBarrier = [](Ref reference) { return heap::after_load(nullptr, reference); };

FrozenStack& frozen_stack_in(Ref chunk) {
  return FrozenStack::in(heap::load_reference(chunk, kChunkWordsOffset));
}

// Moves the segment's locks to the lock stack, and leaves a gap below them for the older ones.
void thaw_locks(const FrozenSegment& segment, ThreadRecord& carrier, Address entry_fp, Ref chunk,
                auto element) {
  const uint32_t first = outer_lock_count(entry_fp);
  segment.copy_locks(carrier.lock_base + first, element);
  if (segment.older_lock_count != 0) {
    carrier.frozen_locks = {chunk, first, first + segment.older_lock_count};
    carrier.lock_base[carrier.frozen_locks.end - 1] = {};
  } else if (enters_virtual_thread(entry_fp)) {
    carrier.frozen_locks = {};
  }
}

// Moves the newest segment to its place below the entry frame. Its header stays intact until the
// next safepoint.
[[gnu::always_inline]] inline void pop_segment(Ref chunk, FrozenStack& stack, Address entry_fp) {
  const FrozenSegment& segment = stack.segment_at(stack.newest);
  stack.newest = segment.older;
  if (segment.older == 0) ContinuationEntry::at(entry_fp).chunk = {};
  Ref* const elements =
      &heap::load_reference(chunk, kChunkReferencesOffset).field<Ref>(kArrayElementsOffset);
  const auto element = [elements](size_t index) {
    return heap::after_load(nullptr, load_acquire(elements[index]));
  };
  segment.copy_frames(segment.start_below(entry_fp), entry_fp, outer_lock_count(entry_fp), element);
  if (segment.lock_count + segment.older_lock_count != 0)
    thaw_locks(segment, *stack.carrier, entry_fp, chunk, element);
  for (Ref& slot : std::span{elements + segment.first_element, elements + segment.end_element}) {
    heap::before_overwrite(slot);
    store_relaxed(slot, Ref{});
  }
}

}  // namespace

bool is_pinned_by_library(Ref continuation) {
  return pin_count_field.at<int32_t>(continuation) != 0;
}

Ref chunk_of(Ref continuation) { return load_field(continuation, chunk_field); }

Throws<Handle> ensure_chunk(Thread& thread) {
  const Ref existing = chunk_of(innermost_continuation(thread));
  if (!existing.is_null()) return thread.handle(existing);
  const auto chunk = chunk_class.allocate(thread);
  if (chunk) chunk_field.set(innermost_continuation(thread), chunk->peek());
  return chunk;
}

// The frame may be another thread's. Whoever has stopped that thread has claimed all its frames.
void thaw_next_segment(Address entry_fp) {
  Thread::current()->process_frames_through(entry_fp);
  const Ref chunk = ContinuationEntry::at(entry_fp).chunk;
  pop_segment(chunk, frozen_stack_in(chunk), entry_fp);
}

void thaw_all_frames(const ThreadRecord& thread) {
  for (FrameWalker frames{thread, FrozenFrames::kThaw}; !frames.done();) frames.next();
}

std::vector<LockEntry> copy_frozen_locks(const ThreadRecord& thread) {
  const Ref chunk = thread.frozen_locks.chunk;
  if (chunk.is_null()) return {};
  return ChunkContents::of(chunk, kThroughBarrier).locks(kThroughBarrier);
}

Address prepare_thaw(Thread* thread, RefBits continuation, Address entry_fp) {
  const Ref chunk = chunk_of(Ref::from_bits(continuation));
  const FrozenStack& stack = frozen_stack_in(chunk);
  const Address start = stack.segment_at(stack.newest).start_below(entry_fp);
  if (start + kThawAllowanceBytes < thread->normal_stack_limit()) return 0;
  ContinuationEntry::at(entry_fp).chunk = chunk;
  return start;
}

void thaw_newest_segment(Thread* thread, Address entry_fp) {
  const NoSafepoint no_safepoint{*thread};
  const Ref chunk = ContinuationEntry::at(entry_fp).chunk;
  store_relaxed(stamp_of(chunk), 0);
  std::atomic_thread_fence(std::memory_order_release);  // See `copy_frozen_stack`.

  FrozenStack& stack = frozen_stack_in(chunk);
  stack.carrier = thread;
  const FrozenSegment& segment = stack.segment_at(stack.newest);
  if (const uint32_t count = segment.older_lock_count + segment.lock_count; count != 0)
    thread->extend_lock_stack(count);
  if (stack.waiter != nullptr) {
    thread->awaited_object = heap::load_element(heap::load_reference(chunk, kChunkReferencesOffset),
                                                segment.end_element - 1);
  }
  pop_segment(chunk, stack, entry_fp);

  const Address start = segment.start_below(entry_fp);
  if (stack.waiter == nullptr) {
    const FrameLink& link = *at_address<FrameLink>(start);
    return_from_native_frame(
        *thread, {.sp = address_of(&link + 1), .fp = link.caller_fp, .pc = link.return_pc});
    return;
  }
  thread->is_waiting = stack.is_waiting != 0;
  thread->runtime_arguments[0] = address_of(stack.waiter);
  thread->resumption = {
      .sp = start, .fp = start + segment.anchor_offset, .pc = stubs.finish_suspended_call};
}

void resume_continuation(Thread* thread) {
  const HandleScope scope{*thread};
  static_cast<void>(thread->raise(Error::kStackOverflow));
}

void resume_if_suspended(Thread& thread, const Resumption* resumption) {
  if (resumption != nullptr) stubs.leave_runtime(&thread, resumption);
}

Ref innermost_continuation(const Thread& thread) {
  return load_field(thread.carrier_thread, current_continuation);
}

bool has_frames(Ref continuation) {
  return !chunk_of(continuation).is_null() && !load_acquire(done_field.at<bool>(continuation));
}

// Race: a carrier resumes the continuation meanwhile. It clears the stamp before it changes either
// array, so a copy is whole if the stamp is the same afterwards. The carrier takes no lock.
std::unique_ptr<StackCopy> copy_frozen_stack(Ref continuation) {
  const Ref chunk = chunk_of(continuation);
  const uint32_t stamp = chunk.is_null() ? 0 : load_acquire(stamp_of(chunk));
  if (stamp == 0) return nullptr;
  const ChunkContents shared = ChunkContents::of(chunk, kThroughBarrier);
  const std::vector<uint64_t> words{shared.words.begin(), shared.words.end()};
  // The collector may be healing these, so each is read whole.
  std::vector<Ref> references(shared.references.size());
  std::ranges::transform(shared.references, references.begin(), load_relaxed<Ref>);
  std::atomic_thread_fence(std::memory_order_acquire);
  if (load_relaxed(stamp_of(chunk)) != stamp) return nullptr;
  return std::make_unique<StackCopy>(ChunkContents{words, references}, kThroughBarrier);
}

void* frozen_waiter(Ref continuation) {
  const Ref chunk = chunk_of(continuation);
  const bool is_suspended = !chunk.is_null() && load_acquire(stamp_of(chunk)) != 0;
  return is_suspended ? frozen_stack_in(chunk).waiter : nullptr;
}

size_t depth_of_scope(const Thread& thread, Ref scope) {
  size_t depth = 1;
  for (Ref each = innermost_continuation(thread); !each.is_null(); each = parent_field.get(each)) {
    if (scope_field.get(each) == scope) return depth;
    ++depth;
  }
  return 0;
}

Throws<void> pin(Thread& thread) {
  const Ref continuation = innermost_continuation(thread);
  if (continuation.is_null()) return {};
  int32_t& count = pin_count_field.at<int32_t>(continuation);
  if (count == INT32_MAX) return thread.raise(Error::kIllegalState, "Pin overflow");
  ++count;
  return {};
}

Throws<void> unpin(Thread& thread) {
  const Ref continuation = innermost_continuation(thread);
  if (continuation.is_null()) return {};
  int32_t& count = pin_count_field.at<int32_t>(continuation);
  if (count == 0) return thread.raise(Error::kIllegalState, "Not pinned");
  --count;
  return {};
}

Pinning pinning_in_scope(const Thread& thread, Ref scope) {
  FrameWalker frames{thread, FrozenFrames::kSkip};
  for (Ref each = innermost_continuation(thread); !each.is_null(); each = parent_field.get(each)) {
    if (is_pinned_by_library(each)) return Pinning::kCriticalSection;
    // The first step leaves the native method that asks, and later steps leave the inner entry
    // frame.
    for (frames.next(); !frames.frame().enters_continuation(); frames.next()) {
      if (pins_continuation(frames.frame())) return Pinning::kNativeFrame;
    }
    if (!thread.jni_locks.empty()) return Pinning::kMonitor;
    if (scope_field.get(each) == scope) break;
  }
  return Pinning::kNone;
}

// The class is running its own native method, so it is linked.
const Method& continuation_body(Thread& thread) { return **enter_method.load(thread); }

}  // namespace bromo::runtime
