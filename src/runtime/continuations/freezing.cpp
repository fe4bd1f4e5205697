#include "runtime/continuations/freezing.h"

#include <algorithm>
#include <cstring>

#include "code/keepers.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/tables/well_known.h"
#include "runtime/entry_points.h"
#include "threads/tool_hooks.h"

namespace bromo::runtime {
namespace {

// From the thread's last suspension. One that a tool starts inside another makes its own.
thread_local std::unique_ptr<FreezePlan> spare_plan;

// How much of a chunk's two arrays its segments take.
struct Extent {
  size_t bytes = sizeof(FrozenStack);
  size_t elements = 0;
};

Extent extent_of(FrozenStack& stack) {
  if (stack.newest == 0) return {};
  const FrozenSegment& newest = stack.segment_at(stack.newest);
  return {stack.newest + FrozenSegment::size_of(newest.lock_count, newest.frame_bytes),
          newest.end_element};
}

[[gnu::noinline]] Throws<void> replace_array(Thread& thread, Handle chunk, uint32_t offset,
                                             size_t used, size_t length) {
  const Class& type = offset == kChunkWordsOffset ? linker::primitive_array_class(ValueKind::kLong)
                                                  : *linker::well_known.object_array;
  const auto array = heap::allocate_array(thread, type, static_cast<int32_t>(length));
  if (!array) return array.thrown();
  if (const Ref old = heap::load_reference(chunk, offset); !old.is_null())
    heap::copy_elements(old, 0, array->peek(), 0, used);
  heap::store_reference(chunk, offset, *array);
  return {};
}

// Makes room for `added` elements after those that are `used`. An array that is far too long is
// dropped too: a thread that was once deep may sleep for ever.
Throws<void> fit_array(Thread& thread, Handle chunk, uint32_t offset, size_t used, size_t added) {
  constexpr size_t kHarmlessSurplus = 64;
  const Ref old = heap::load_reference(chunk, offset);
  const size_t capacity = old.is_null() ? 0 : old.array_length();
  const size_t length = used + added;
  if (capacity >= length && capacity <= 4 * length + kHarmlessSurplus) return {};
  return replace_array(thread, chunk, offset, used, length + used / 4);
}

// The library allocates to schedule a thread again, so in a full heap the thread must stay mounted,
// even if its frames fit the arrays that it has. No thread has an allocation buffer then.
Throws<void> check_for_room(Thread& thread) {
  if (thread.allocation_limit != 0) return {};
  const Ref probe =
      heap::allocate_bare_array(thread, linker::primitive_array_class(ValueKind::kLong), 0);
  return probe.is_null() ? thread.thrown() : Throws<void>{};
}

}  // namespace

Suspension::Suspension(Thread& thread, FrozenFrames older_frames)
    : thread_{thread},
      plan_{spare_plan != nullptr ? std::move(spare_plan) : std::make_unique<FreezePlan>()} {
  // While the reserved zone is open, the thread is using what is the carrier's.
  if (is_pinned_by_library(innermost_continuation(thread)) ||
      thread.stack_limit != thread.normal_stack_limit()) {
    pinning_ = Pinning::kCriticalSection;
  } else if (!plan_->take(thread, older_frames)) {
    pinning_ = Pinning::kNativeFrame;
  } else if (!thread.jni_locks.empty()) {
    pinning_ = Pinning::kMonitor;
  } else {
    entry_ = plan_->last_link(thread.anchor);
    outer_lock_count_ = TemplateFrame::at(entry_.caller_fp).lock_mark / sizeof(LockEntry);
  }
}

Suspension::~Suspension() { spare_plan = std::move(plan_); }

Throws<void> Suspension::keep_code_alive() {
  for (FreezePlan::Kept& kept : plan_->kept) {
    const auto keeper = kept.code == nullptr ? Throws<Handle>{heap::mirror_of(thread_, *kept.type)}
                                             : code::keeper_of(thread_, *kept.code,
                                                               *linker::well_known.object_array);
    if (!keeper) return keeper.thrown();
    kept.keeper = *keeper;
  }
  return {};
}

Throws<void> Suspension::fit_arrays() {
  const Ref words = heap::load_reference(chunk_, kChunkWordsOffset);
  const Extent used = words.is_null() ? Extent{} : extent_of(FrozenStack::in(words));
  size_t bytes = lock_count() * sizeof(LockEntry);
  for (const FreezePlan::Part& part : plan_->parts)
    bytes += FrozenSegment::size_of(0, part.end - part.start);
  const size_t awaited_count = 1;
  size_t elements = awaited_count + lock_count() + plan_->kept.size();
  for (const FreezePlan::Offset slot : plan_->slots)
    elements += at_address<Ref>(thread_.anchor + slot)->is_null() ? 0 : 1;
  if (!fit_array(thread_, chunk_, kChunkWordsOffset, used.bytes / sizeof(uint64_t),
                 bytes / sizeof(uint64_t))) {
    return thread_.thrown();
  }
  return fit_array(thread_, chunk_, kChunkReferencesOffset, used.elements, elements);
}

// False once more frames have been thawed.
bool Suspension::is_plan_current() const {
  return plan_->last_link(thread_.anchor).caller_fp == entry_.caller_fp;
}

Throws<void> Suspension::reserve() {
  if (const auto room = check_for_room(thread_); !room) return room;
  const auto chunk = ensure_chunk(thread_);
  if (!chunk) return chunk.thrown();
  chunk_ = *chunk;
  for (;;) {
    if (!keep_code_alive() || !fit_arrays()) return thread_.thrown();
    // While this thread waited for memory, another may have walked its stack.
    if (is_plan_current()) return {};
    plan_->take(thread_, FrozenFrames::kSkip);
  }
}

void Suspension::push_segment(FrozenStack& stack, Ref references, size_t index) {
  const FreezePlan::Part& part = plan_->parts[index];
  const Address start = thread_.anchor + part.start;
  const Address end = thread_.anchor + part.end;
  const bool is_newest = index == 0;
  const Extent used = extent_of(stack);
  const auto offset = static_cast<uint32_t>(used.bytes);
  FrozenSegment& segment = stack.segment_at(offset);
  segment = {
      .origin = start,
      .older = std::exchange(stack.newest, offset),
      .frame_bytes = static_cast<uint32_t>(end - start),
      .gap_bytes = static_cast<uint32_t>(ContinuationEntry::end_of_frames(entry_.caller_fp) - end),
      .outer_lock_count = static_cast<uint32_t>(outer_lock_count_),
      .first_element = static_cast<uint32_t>(used.elements)};
  if (is_newest) {
    segment.anchor_offset = static_cast<uint32_t>(thread_.anchor - start);
    segment.awaited_object = std::exchange(thread_.awaited_object, Ref{});
    segment.lock_count = static_cast<uint32_t>(lock_count());
    thread_.lock_top -= segment.lock_count;
    std::copy_n(thread_.lock_top, segment.lock_count, segment.locks().begin());
  }
  const Address frames = segment.frames();
  std::memcpy(at_address<void>(frames), at_address<void>(start), segment.frame_bytes);
  at_address<FrameLink>(frames + segment.frame_bytes)[-1] = entry_;

  uint32_t next_element = segment.first_element;
  uint32_t* chain_end = &segment.first_reference;
  const auto take = [&](Ref& slot) {
    heap::store_element(references, next_element++, std::exchange(slot, Ref{}));
    *chain_end = static_cast<uint32_t>(address_of(&slot) - address_of(&segment));
    chain_end = at_address<uint32_t>(address_of(&slot));
  };
  if (!segment.awaited_object.is_null()) take(segment.awaited_object);
  for (LockEntry& entry : segment.locks()) take(entry.object);
  const FreezePlan::Part newer = is_newest ? FreezePlan::Part{} : plan_->parts[index - 1];
  for (size_t i = newer.slots_end; i < part.slots_end; ++i) {
    Ref& slot = *at_address<Ref>(frames + (plan_->slots[i] - part.start));
    if (!slot.is_null()) take(slot);
  }
  for (size_t i = newer.kept_end; i < part.kept_end; ++i) {
    heap::store_element(references, next_element++, plan_->kept[i].keeper);
  }
  segment.end_element = next_element;
}

const Resumption* Suspension::freeze(void* waiter) {
  BROMO_CHECK(is_plan_current());
  thread_.claim_frames_through(entry_.caller_fp);
  const NoSafepoint no_safepoint{thread_};
  // From here a sample sees no frames twice.
  ContinuationEntry::at(entry_.caller_fp).chunk = {};
  const Ref chunk = chunk_.ref(no_safepoint);
  const Ref references = heap::load_reference(chunk, kChunkReferencesOffset);
  FrozenStack& stack = frozen_stack_in(chunk);
  stack.waiter = waiter;
  stack.is_waiting = std::exchange(thread_.is_waiting, false);
  for (size_t index = plan_->parts.size(); index-- > 0;) push_segment(stack, references, index);
  store_release(state_of_chunk(chunk), ChunkState::kFrozen);

  thread_.resumption = {.sp = ContinuationEntry::end_of_frames(entry_.caller_fp),
                        .fp = entry_.caller_fp,
                        .pc = entry_.return_pc};
  return &thread_.resumption;
}

int32_t yield_continuation(Thread* thread) {
  const Resumption* resumption = nullptr;
  {
    const HandleScope scope{*thread};
    // A tool that observes the thread may walk its stack as it yields.
    Suspension suspension{*thread,
                          thread->traced_events != 0 ? FrozenFrames::kThaw : FrozenFrames::kSkip};
    if (suspension.pinning() != Pinning::kNone) return raw(suspension.pinning());
    if (suspension.reserve()) {
      notify_tools(tool_hooks.continuation_yielding, *thread);
      resumption = suspension.freeze(nullptr);
    }
  }
  resume_if_suspended(*thread, resumption);
  return 0;
}

}  // namespace bromo::runtime
