#include "runtime/freezing.h"

#include <algorithm>
#include <cstring>

#include "code/keepers.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "layout/loader.h"
#include "linker/well_known.h"
#include "runtime/entry_points.h"

namespace bromo::runtime {
namespace {

// In frames. A thread mostly yields again close to where it last did, so the newest segment is
// short. Each older one is twice as long, which keeps a long way back cheap.
constexpr size_t kNewestSegmentLength = 4;
constexpr size_t kLongestSegmentLength = 32;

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

// Makes room for `added` elements after those that are `used`. An array that is far too long is
// dropped too: a thread that was once deep may sleep for ever.
Throws<void> fit_array(Thread& thread, Handle chunk, uint32_t offset, const Class& type,
                       size_t used, size_t added) {
  constexpr size_t kHarmlessSurplus = 64;
  const Handle old = heap::load_reference(thread, chunk, offset);
  const size_t capacity = old.is_null() ? 0 : heap::array_length(old);
  const size_t length = used + added;
  if (capacity >= length && capacity <= 4 * length + kHarmlessSurplus) return {};
  const auto array = heap::allocate_array(thread, type, static_cast<int32_t>(length + used / 4));
  if (!array) return array.thrown();
  if (!old.is_null()) heap::copy_elements(old.peek(), 0, array->peek(), 0, used);
  heap::store_reference(chunk, offset, *array);
  return {};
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

thread_local std::unique_ptr<Suspension::Lists> Suspension::spare_lists_;

Suspension::Suspension(Thread& thread, FrozenFrames older_frames)
    : thread_{thread},
      lists_{spare_lists_ != nullptr ? std::move(spare_lists_) : std::make_unique<Lists>()} {
  // While the reserved zone is open, the thread is using what is the carrier's.
  if (is_pinned_by_library(innermost_continuation(thread)) ||
      thread.stack_limit != thread.normal_stack_limit()) {
    pinning_ = Pinning::kCriticalSection;
    return;
  }
  survey_frames(older_frames);
}

Suspension::~Suspension() { spare_lists_ = std::move(lists_); }

void Suspension::survey_frames(FrozenFrames older_frames) {
  parts_.clear();
  references_.clear();
  kept_.clear();
  FrameWalker frames{thread_, older_frames};
  // The wrappers that suspend keep nothing in registers.
  const bool needs_registers = frames.frame().kind != FrameKind::kNative;
  Address start = thread_.anchor - (needs_registers ? sizeof(SavedRegisters) : 0);
  size_t length = kNewestSegmentLength;
  for (size_t count = 0; !frames.frame().enters_continuation();) {
    const Frame& frame = frames.frame();
    if (pins_continuation(frame)) {
      pinning_ = Pinning::kNativeFrame;
      return;
    }
    if (frame.kind != FrameKind::kNative) {
      list_references(frame, references_);
      note_keeper(frame);
    }
    const Address fp = frame.fp;
    frames.next();
    if (++count == length || frames.frame().enters_continuation()) {
      parts_.push_back({start, fp + sizeof(FrameLink), references_.size(), kept_.size()});
      start = fp;
      count = 0;
      length = std::min(2 * length, kLongestSegmentLength);
    }
  }
  entry_ = frames.frame();
  outer_lock_count_ = entry_.header().lock_mark / sizeof(LockEntry);
  if (!thread_.jni_locks.empty()) pinning_ = Pinning::kMonitor;
}

void Suspension::note_keeper(const Frame& frame) {
  const Kept kept = frame.code->method != nullptr ? Kept{.code = frame.code}
                                                  : Kept{.type = &frame.header().method->keeper()};
  if (kept.type != nullptr && !can_be_unloaded(*kept.type)) return;
  const size_t first_of_part = parts_.empty() ? 0 : parts_.back().keepers_end;
  if (kept_.size() == first_of_part || kept_.back().code != kept.code ||
      kept_.back().type != kept.type)
    kept_.push_back(kept);
}

Throws<void> Suspension::keep_code_alive() {
  for (Kept& kept : kept_) {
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
  for (const Part& part : parts_) bytes += FrozenSegment::size_of(0, part.end - part.start);
  if (!fit_array(thread_, chunk_, kChunkWordsOffset,
                 linker::primitive_array_class(ValueKind::kLong), used.bytes / sizeof(uint64_t),
                 bytes / sizeof(uint64_t))) {
    return thread_.thrown();
  }
  const size_t awaited_count = 1;
  return fit_array(thread_, chunk_, kChunkReferencesOffset, *linker::well_known.object_array,
                   used.elements, awaited_count + lock_count() + references_.size() + kept_.size());
}

// False once more frames have been thawed.
bool Suspension::is_survey_current() const {
  return at_address<FrameLink>(parts_.back().end)[-1].caller_fp == entry_.fp;
}

Throws<void> Suspension::reserve() {
  if (const auto room = check_for_room(thread_); !room) return room;
  const auto chunk = ensure_chunk(thread_);
  if (!chunk) return chunk.thrown();
  chunk_ = *chunk;
  for (;;) {
    if (!keep_code_alive() || !fit_arrays()) return thread_.thrown();
    // While this thread waited for memory, another may have walked its stack.
    if (is_survey_current()) return {};
    survey_frames(FrozenFrames::kSkip);
  }
}

void Suspension::push_segment(FrozenStack& stack, Ref references, size_t index) {
  const Part& part = parts_[index];
  const bool is_newest = index == 0;
  const Extent used = extent_of(stack);
  const auto offset = static_cast<uint32_t>(used.bytes);
  FrozenSegment& segment = stack.segment_at(offset);
  segment = {
      .origin = part.start,
      .older = std::exchange(stack.newest, offset),
      .frame_bytes = static_cast<uint32_t>(part.end - part.start),
      .gap_bytes = static_cast<uint32_t>(ContinuationEntry::end_of_frames(entry_.fp) - part.end),
      .outer_lock_count = static_cast<uint32_t>(outer_lock_count_),
      .first_element = static_cast<uint32_t>(used.elements)};
  if (is_newest) {
    segment.anchor_offset = static_cast<uint32_t>(thread_.anchor - part.start);
    segment.awaited_object = std::exchange(thread_.awaited_object, Ref{});
    segment.lock_count = static_cast<uint32_t>(lock_count());
    thread_.lock_top -= segment.lock_count;
    std::copy_n(thread_.lock_top, segment.lock_count, segment.locks().begin());
  }
  const Address frames = segment.frames();
  std::memcpy(at_address<void>(frames), at_address<void>(part.start), segment.frame_bytes);
  at_address<FrameLink>(frames + segment.frame_bytes)[-1] = {entry_.fp, entry_.pc};

  uint32_t next_element = segment.first_element;
  uint32_t* chain_end = &segment.first_reference;
  const auto take = [&](Ref& slot) {
    heap::store_element(references, next_element++, std::exchange(slot, Ref{}));
    *chain_end = static_cast<uint32_t>(address_of(&slot) - address_of(&segment));
    chain_end = at_address<uint32_t>(address_of(&slot));
  };
  if (!segment.awaited_object.is_null()) take(segment.awaited_object);
  for (LockEntry& entry : segment.locks()) take(entry.object);
  const Part newer = is_newest ? Part{} : parts_[index - 1];
  for (size_t i = newer.references_end; i < part.references_end; ++i) {
    take(*at_address<Ref>(frames + (address_of(references_[i]) - part.start)));
  }
  for (size_t i = newer.keepers_end; i < part.keepers_end; ++i) {
    heap::store_element(references, next_element++, kept_[i].keeper);
  }
  segment.end_element = next_element;
}

const Resumption* Suspension::freeze(void* waiter) {
  BROMO_CHECK(is_survey_current());
  thread_.claim_frames_through(entry_.fp);
  const NoSafepoint no_safepoint{thread_};
  // From here a sample sees no frames twice.
  ContinuationEntry::at(entry_.fp).chunk = {};
  const Ref chunk = chunk_.ref(no_safepoint);
  const Ref references = heap::load_reference(chunk, kChunkReferencesOffset);
  FrozenStack& stack = frozen_stack_in(chunk);
  stack.waiter = waiter;
  stack.is_waiting = std::exchange(thread_.is_waiting, false);
  for (size_t index = parts_.size(); index-- > 0;) push_segment(stack, references, index);
  store_release(state_of_chunk(chunk), ChunkState::kFrozen);

  thread_.resumption = {
      .sp = ContinuationEntry::end_of_frames(entry_.fp), .fp = entry_.fp, .pc = entry_.pc};
  return &thread_.resumption;
}

int32_t yield_continuation(Thread* thread) {
  const Resumption* resumption = nullptr;
  {
    const HandleScope scope{*thread};
    // A tool that observes the thread may walk its stack as it yields.
    Suspension suspension{*thread,
                          thread->observation != 0 ? FrozenFrames::kThaw : FrozenFrames::kSkip};
    if (suspension.pinning() != Pinning::kNone) return raw(suspension.pinning());
    if (suspension.reserve()) resumption = suspension.freeze(nullptr);
  }
  resume_if_suspended(*thread, resumption);
  return 0;
}

}  // namespace bromo::runtime
