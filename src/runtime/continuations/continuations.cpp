#include "runtime/continuations/continuations.h"

#include <cstring>

#include "heap/access.h"
#include "layout/frames/frozen_stack.h"
#include "linker/tables/library_members.h"
#include "runtime/entry_points.h"
#include "target/spin_pause.h"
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

// Carriers enter at slightly different depths. Frames that fitted one must fit the others, so they
// may reach this far past the limit; the next call then overflows as usual.
constexpr size_t kThawAllowanceBytes = 32 * kKiB;

// False if it has none. A thread that copies them reaches no safepoint, so the wait is short.
bool claim_frames(Ref chunk, ChunkState purpose) {
  for (;; spin_pause()) {
    const ChunkState seen =
        compare_and_exchange(state_of_chunk(chunk), ChunkState::kFrozen, purpose);
    if (seen != ChunkState::kBeingCopied) return seen == ChunkState::kFrozen;
  }
}

// Takes the newest segment out of the chunk, ready to be copied to its place below the entry frame.
// It stays intact until the next safepoint.
FrozenSegment& pop_segment(Ref chunk, FrozenStack& stack, Address entry_fp) {
  FrozenSegment& segment = stack.segment_at(stack.newest);
  stack.newest = segment.older;
  ContinuationEntry::at(entry_fp).chunk = segment.older == 0 ? Ref{} : chunk;
  const Ref references = heap::load_reference(chunk, kChunkReferencesOffset);
  segment.restore_references([&](size_t index) { return heap::load_element(references, index); });
  for (size_t index = segment.first_element; index < segment.end_element; ++index) {
    heap::store_element(references, index, Ref{});
  }
  segment.relocate(entry_fp, TemplateFrame::at(entry_fp).lock_mark / sizeof(LockEntry));
  return segment;
}

const Resumption* thaw_newest_segment(Thread& thread, Ref chunk) {
  const NoSafepoint no_safepoint{thread};
  FrozenStack& stack = frozen_stack_in(chunk);
  const Address entry_fp = at_address<FrameLink>(thread.anchor)->caller_fp;
  const Address start = stack.segment_at(stack.newest).start_below(entry_fp);
  if (start + kThawAllowanceBytes < thread.normal_stack_limit()) return nullptr;

  claim_frames(chunk, ChunkState::kEmpty);
  FrozenSegment& segment = pop_segment(chunk, stack, entry_fp);
  for (const LockEntry& entry : segment.locks()) thread.push_lock(entry);
  thread.awaited_object = segment.awaited_object;
  thread.is_waiting = stack.is_waiting;
  thread.runtime_arguments[0] = address_of(stack.waiter);
  thread.resumption = {.sp = start,
                       .fp = start + segment.anchor_offset,
                       .pc = stubs.finish_suspended_call,
                       .image = at_address<void>(segment.frames()),
                       .image_bytes = segment.frame_bytes};
  return &thread.resumption;
}

}  // namespace

bool is_pinned_by_library(Ref continuation) {
  return pin_count_field.at<int32_t>(continuation) != 0;
}

Throws<Handle> ensure_chunk(Thread& thread) {
  const Ref existing = chunk_field.get(innermost_continuation(thread));
  if (!existing.is_null()) return thread.handle(existing);
  const auto chunk = chunk_class.allocate(thread);
  if (chunk) chunk_field.set(innermost_continuation(thread), chunk->peek());
  return chunk;
}

FrozenStack& frozen_stack_in(Ref chunk) {
  return FrozenStack::in(heap::load_reference(chunk, kChunkWordsOffset));
}

// The frame may be another thread's. Whoever has stopped that has claimed all its frames.
void thaw_next_segment(Address entry_fp) {
  Thread::current()->claim_frames_through(entry_fp);
  const Ref chunk = ContinuationEntry::at(entry_fp).chunk;
  const FrozenSegment& segment = pop_segment(chunk, frozen_stack_in(chunk), entry_fp);
  std::memcpy(at_address<void>(segment.origin), at_address<void>(segment.frames()),
              segment.frame_bytes);
}

void resume_if_suspended(Thread& thread, const Resumption* resumption) {
  if (resumption != nullptr) stubs.leave_runtime(&thread, resumption);
}

void resume_continuation(Thread* thread, RefBits continuation) {
  resume_if_suspended(*thread,
                      thaw_newest_segment(*thread, chunk_field.get(Ref::from_bits(continuation))));
  const HandleScope scope{*thread};
  static_cast<void>(thread->raise(Error::kStackOverflow));
}

Ref innermost_continuation(const Thread& thread) {
  return current_continuation.get(thread.carrier_thread);
}

bool has_frames(Ref continuation) {
  return !chunk_field.get(continuation).is_null() &&
         !load_acquire(done_field.at<bool>(continuation));
}

std::unique_ptr<StackCopy> copy_frozen_stack(Ref continuation) {
  const Ref chunk = chunk_field.get(continuation);
  if (chunk.is_null() || !claim_frames(chunk, ChunkState::kBeingCopied)) return nullptr;
  const auto resolve = [](Ref reference) { return heap::after_load(nullptr, reference); };
  auto copy = std::make_unique<StackCopy>(chunk, resolve);
  store_release(state_of_chunk(chunk), ChunkState::kFrozen);
  return copy;
}

void* frozen_waiter(Ref continuation) {
  const Ref chunk = chunk_field.get(continuation);
  const bool is_frozen =
      !chunk.is_null() && load_acquire(state_of_chunk(chunk)) != ChunkState::kEmpty;
  return is_frozen ? frozen_stack_in(chunk).waiter : nullptr;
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

Pinning pinning_in_scope(Thread& thread, Ref scope) {
  FrameWalker frames{thread, FrozenFrames::kSkip};
  for (Ref each = innermost_continuation(thread); !each.is_null(); each = parent_field.get(each)) {
    if (is_pinned_by_library(each)) return Pinning::kCriticalSection;
    // The first step leaves the native method that asks, and later ones the inner entry.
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
