#include "runtime/continuations/freezing.h"

#include <algorithm>
#include <cstring>

#include "code/keepers.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/tables/well_known.h"
#include "runtime/continuations/freeze_plan.h"
#include "runtime/entry_points.h"
#include "threads/lock_reservations.h"
#include "threads/tool_hooks.h"

namespace bromo::runtime {
namespace {

// An amount of a chunk's two arrays.
struct Extent {
  size_t words = 0;
  size_t elements = 0;
};

constexpr size_t words_for(size_t bytes) { return bytes / sizeof(uint64_t); }

size_t length_of(Ref array) { return array.is_null() ? 0 : array.array_length(); }

// An array that is far too long does not fit either: a thread that was once deep may sleep for
// ever.
bool fits(Ref array, size_t length) {
  constexpr size_t kHarmlessSurplus = 64;
  return length_of(array) >= length && length_of(array) <= 4 * length + kHarmlessSurplus;
}

// Gives the chunk an array with room for `added` elements after those that are `used`.
Throws<void> fit_array(Thread& thread, Handle chunk, uint32_t offset, size_t used, size_t added) {
  if (fits(heap::load_reference(chunk, offset), used + added)) return {};
  const Class& type = offset == kChunkWordsOffset ? linker::primitive_array_class(ValueKind::kLong)
                                                  : *linker::well_known.object_array;
  const Ref array =
      heap::allocate_bare_array(thread, type, static_cast<int32_t>(used + used / 4 + added));
  if (array.is_null()) return thread.thrown();
  // While this thread waited for memory, another may have thawed some of what was used.
  if (const Ref old = heap::load_reference(chunk, offset); !old.is_null())
    heap::copy_elements(old, 0, array, 0, used);
  heap::store_reference(chunk, offset, array);
  return {};
}

// The library allocates to schedule a thread again, so in a full heap the thread must stay mounted,
// even if its frames fit the arrays that it has. In a full heap, no thread has a TLAB.
bool surely_has_heap_room(const Thread& thread) { return thread.allocation_limit != 0; }

Throws<void> check_heap_room(Thread& thread) {
  if (surely_has_heap_room(thread)) return {};
  const Ref probe =
      heap::allocate_bare_array(thread, linker::primitive_array_class(ValueKind::kLong), 0);
  return probe.is_null() ? thread.thrown() : Throws<void>{};
}

// While the reserved zone is open, the thread is using stack that belongs to the carrier.
bool is_in_critical_section(const Thread& thread, Ref continuation) {
  return is_pinned_by_library(continuation) || thread.stack_limit != thread.normal_stack_limit();
}

// Pushes the frames of a plan onto a chunk. It holds bare references, so it lasts only until the
// next safepoint.
class Freezer {
 public:
  [[gnu::always_inline]] Freezer(const NoSafepoint& scope, FreezePlan& plan, Ref chunk)
      : thread_{scope.thread()},
        plan_{plan},
        anchor_{thread_.anchor},
        entry_{plan.last_link(anchor_)},
        chunk_{chunk},
        words_{heap::load_reference(chunk, kChunkWordsOffset)},
        references_{heap::load_reference(chunk, kChunkReferencesOffset)},
        outer_lock_count_{outer_lock_count(entry_.caller_fp)},
        first_lock_{outer_lock_count_} {
    if (words_.is_null() || FrozenStack::in(words_).newest == 0) return;
    const FrozenStack& stack = FrozenStack::in(words_);
    const FrozenSegment& newest = stack.segment_at(stack.newest);
    used_ = {
        words_for(stack.newest + FrozenSegment::size_of(newest.lock_count, newest.frame_bytes)),
        newest.end_element};
    first_lock_ += newest.older_lock_count + newest.lock_count;
  }

  Extent used() const { return used_; }
  // At most: a null reference takes no element, and there may be no awaited object.
  Extent added() const {
    const size_t lock_count = thread_.lock_depth() - first_lock_;
    return {words_for(plan_.segment_bytes + lock_count * sizeof(LockEntry)),
            lock_count + plan_.element_count + 1};
  }

  // Whether nothing has to be allocated before `freeze`.
  [[gnu::always_inline]] bool is_ready() {
    if (!fits(words_, used_.words + added().words) ||
        !fits(references_, used_.elements + added().elements)) {
      return false;
    }
    for (FreezePlan::Kept& kept : plan_.kept) {
      kept.keeper =
          kept.code != nullptr ? code::find_keeper(*kept.code) : heap::mirror_of(*kept.type);
      if (kept.keeper.is_null()) return false;
    }
    return true;
  }

  [[gnu::always_inline]] const Resumption* freeze(void* waiter) {
    thread_.process_frames_through(entry_.caller_fp);
    const NoSafepoint no_safepoint{thread_};
    // From here on, a profiler's sample sees no frame twice.
    ContinuationEntry::at(entry_.caller_fp).chunk = {};
    FrozenStack& stack = FrozenStack::in(words_);
    const size_t first_element = used_.elements;
    push_segments(stack);
    if (waiter != nullptr) {
      elements()[used_.elements++] = std::exchange(thread_.awaited_object, Ref{});
      ++stack.segment_at(stack.newest).end_element;
    }
    // The elements beyond those in use are null, so the stores have needed no marking barrier.
    heap::mark_cards(elements() + first_element, used_.elements - first_element);
    stack.waiter = waiter;
    stack.is_waiting = std::exchange(thread_.is_waiting, false) ? 1 : 0;
    store_release(stamp_of(chunk_), 2 * uint32_t{++stack.suspension_count} + 1);
    return return_from_native_frame(thread_,
                                    {.sp = ContinuationEntry::end_of_frames(entry_.caller_fp),
                                     .fp = entry_.caller_fp,
                                     .pc = entry_.return_pc});
  }

 private:
  Ref* elements() const { return &references_.field<Ref>(kArrayElementsOffset); }

  // A thread has room for one gap in its lock stack, which is for its virtual thread. The newest
  // segment of any other continuation takes all of that continuation's locks.
  [[gnu::always_inline]] void push_segments(FrozenStack& stack) {
    const auto lock_depth = static_cast<uint32_t>(thread_.lock_depth());
    if (lock_depth != first_lock_)
      settle_reserved_locks(thread_);  // They may move to another thread.
    const bool is_virtual_thread = enters_virtual_thread(entry_.caller_fp);
    const size_t part_count = plan_.parts.size();
    const bool splits_locks = is_virtual_thread && part_count > 1 && lock_depth != first_lock_;
    if (splits_locks) plan_.assign_locks(anchor_, first_lock_, lock_depth);
    uint32_t first_lock = first_lock_;
    for (size_t index = part_count; index-- > 0;) {
      const FreezePlan::Part newer = index == 0 ? FreezePlan::Part{} : plan_.parts[index - 1];
      const uint32_t end_lock = index == 0     ? lock_depth
                                : splits_locks ? newer.first_lock
                                               : first_lock;
      push_segment(stack, plan_.parts[index], newer, std::exchange(first_lock, end_lock), end_lock);
    }
    thread_.lock_top = thread_.lock_base + outer_lock_count_;
    if (is_virtual_thread) thread_.frozen_locks = {};
  }

  [[gnu::always_inline]] void push_segment(FrozenStack& stack, const FreezePlan::Part part,
                                           const FreezePlan::Part& newer, uint32_t first_lock,
                                           uint32_t end_lock) {
    const Address start = anchor_ + part.start;
    const auto frame_bytes = static_cast<uint32_t>(part.end - part.start);
    const uint32_t lock_count = end_lock - first_lock;
    const auto offset = static_cast<uint32_t>(used_.words * sizeof(uint64_t));
    FrozenSegment& segment = stack.segment_at(offset);
    Ref* const all_elements = elements();
    Ref* next_element = all_elements + used_.elements;

    for (uint32_t i = 0; i < lock_count; ++i) {
      const LockEntry lock = thread_.lock_base[first_lock + i];
      *next_element++ = lock.object;
      segment.locks()[i] = {.is_recursive = lock.is_recursive};
    }
    const Address frames = address_of(&segment) + FrozenSegment::size_of(lock_count, 0);
    std::memcpy(at_address<void>(frames), at_address<void>(start), frame_bytes);
    at_address<FrameLink>(frames + frame_bytes)[-1] = entry_;
    uint32_t* chain_end = &segment.first_reference;
    for (const FreezePlan::Offset slot :
         std::span{plan_.slots}.subspan(newer.slots_end, part.slots_end - newer.slots_end)) {
      const Ref object = *at_address<Ref>(anchor_ + slot);
      if (object.is_null()) continue;
      *next_element++ = object;
      const auto place = static_cast<uint32_t>(slot - part.start);
      *std::exchange(chain_end, at_address<uint32_t>(frames + place)) = place;
    }
    *chain_end = FrozenSegment::kNoReference;
    for (const FreezePlan::Kept& kept :
         std::span{plan_.kept}.subspan(newer.kept_end, part.kept_end - newer.kept_end)) {
      *next_element++ = kept.keeper;
    }

    segment.origin = start;
    segment.older = std::exchange(stack.newest, offset);
    segment.frame_bytes = frame_bytes;
    segment.gap_bytes = static_cast<uint32_t>(ContinuationEntry::end_of_frames(entry_.caller_fp) -
                                              start - frame_bytes);
    segment.anchor_offset = static_cast<uint32_t>(std::max(0, -part.start));
    segment.lock_count = lock_count;
    segment.older_lock_count = first_lock - outer_lock_count_;
    segment.outer_lock_count = outer_lock_count_;
    segment.first_element = static_cast<uint32_t>(used_.elements);
    segment.end_element = static_cast<uint32_t>(next_element - all_elements);
    used_ = {used_.words + words_for(FrozenSegment::size_of(lock_count, frame_bytes)),
             static_cast<size_t>(next_element - all_elements)};
  }

  Thread& thread_;
  FreezePlan& plan_;
  const Address anchor_;
  const FrameLink entry_;  // The link to the entry frame.
  const Ref chunk_;
  const Ref words_;
  const Ref references_;
  const uint32_t outer_lock_count_;
  uint32_t first_lock_;  // The oldest of the continuation's that is not frozen.
  Extent used_{words_for(sizeof(FrozenStack))};
};

// Returns null if something has to be allocated first.
const Resumption* try_freeze(const NoSafepoint& scope, FreezePlan& plan, Ref continuation,
                             void* waiter) {
  const Ref chunk = chunk_of(continuation);
  if (chunk.is_null()) return nullptr;
  Freezer freezer{scope, plan, chunk};
  return freezer.is_ready() ? freezer.freeze(waiter) : nullptr;
}

// Leaves a handle to the keeper of each frame's code. False if it had to make one, which may reach
// a safepoint.
Throws<bool> hold_keepers(Thread& thread, const FreezePlan& plan) {
  for (const FreezePlan::Kept& kept : plan.kept) {
    if (kept.code == nullptr || !thread.handle(code::find_keeper(*kept.code)).is_null()) continue;
    std::vector<Code*> all_code;
    for (const FreezePlan::Kept& each : plan.kept) all_code.push_back(each.code);
    for (Code* code : all_code) {
      if (code != nullptr && !code::keeper_of(thread, *code, *linker::well_known.object_array))
        return thread.thrown();
    }
    return false;
  }
  return true;
}

}  // namespace

Suspension::Suspension(Thread& thread, FrozenFrames older_frames) : thread_{thread} {
  if (is_in_critical_section(thread, innermost_continuation(thread))) {
    pinning_ = Pinning::kCriticalSection;
  } else if (FreezePlan::of(thread) == nullptr) {
    pinning_ = Pinning::kNativeFrame;
  } else if (!thread.jni_locks.empty()) {
    pinning_ = Pinning::kMonitor;
  } else if (older_frames == FrozenFrames::kThaw) {
    thaw_all_frames(thread);
  }
}

// While this thread waits for memory, another may walk its stack, and so thaw more frames.
Throws<void> Suspension::reserve() {
  if (const auto room = check_heap_room(thread_); !room) return room;
  const auto chunk = ensure_chunk(thread_);
  if (!chunk) return chunk.thrown();
  for (;;) {
    FreezePlan& plan = *FreezePlan::of(thread_);
    const auto has_keepers = hold_keepers(thread_, plan);
    if (!has_keepers) return has_keepers.thrown();
    if (!*has_keepers) continue;
    Extent used{};
    Extent added{};
    {
      const NoSafepoint no_safepoint{thread_};
      Freezer freezer{no_safepoint, plan, chunk->ref(no_safepoint)};
      if (freezer.is_ready()) return {};
      used = freezer.used();
      added = freezer.added();
    }
    if (!fit_array(thread_, *chunk, kChunkWordsOffset, used.words, added.words) ||
        !fit_array(thread_, *chunk, kChunkReferencesOffset, used.elements, added.elements)) {
      return thread_.thrown();
    }
  }
}

const Resumption* Suspension::freeze(void* waiter) {
  const Resumption* resumption = try_freeze(NoSafepoint{thread_}, *FreezePlan::of(thread_),
                                            innermost_continuation(thread_), waiter);
  BROMO_CHECK(resumption != nullptr);
  return resumption;
}

bool yield_without_allocating(Thread* thread) {
  const Ref continuation = innermost_continuation(*thread);
  if (thread->traced_events != 0 || !surely_has_heap_room(*thread) || !thread->jni_locks.empty() ||
      is_in_critical_section(*thread, continuation)) {
    return false;
  }
  FreezePlan* plan = FreezePlan::of(*thread);
  return plan != nullptr &&
         try_freeze(NoSafepoint{*thread}, *plan, continuation, nullptr) != nullptr;
}

int32_t yield_continuation(Thread* thread) {
  const Resumption* resumption = nullptr;
  {
    const HandleScope scope{*thread};
    // A tool that traces the thread may walk its stack as it yields.
    const bool is_traced = thread->traced_events != 0;
    Suspension suspension{*thread, is_traced ? FrozenFrames::kThaw : FrozenFrames::kSkip};
    if (suspension.pinning() != Pinning::kNone) return raw(suspension.pinning());
    if (suspension.reserve()) {
      if (is_traced) notify_tools(tool_hooks.continuation_yielding, *thread);
      resumption = suspension.freeze(nullptr);
    }
  }
  resume_if_suspended(*thread, resumption);
  return 0;
}

}  // namespace bromo::runtime
