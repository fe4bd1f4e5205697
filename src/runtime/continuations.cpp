#include "runtime/continuations.h"

#include <algorithm>
#include <cstring>

#include "code/keepers.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "layout/frozen_stack.h"
#include "layout/loader.h"
#include "linker/library_members.h"
#include "linker/well_known.h"
#include "runtime/entry_points.h"
#include "target/spin_pause.h"
#include "threads/stubs.h"
#include "threads/tool_hooks.h"

namespace bromo::runtime {
namespace {

using linker::BootClass;
using linker::BootField;

constinit BootField current_continuation{library::thread_class, "cont"};

constinit BootClass continuation_class{"jdk/internal/vm/Continuation"};
constinit BootField chunk_field{continuation_class, "tail"};
constinit BootField done_field{continuation_class, "done"};
constinit BootField parent_field{continuation_class, "parent"};
constinit BootField scope_field{continuation_class, "scope"};
constinit BootField pin_count_field{continuation_class, "<pins>"};
constinit linker::BootMethod enter_method{continuation_class, "enter",
                                          "(Ljdk/internal/vm/Continuation;Z)V"};

constinit BootClass chunk_class{"jdk/internal/vm/StackChunk"};

// Carriers enter at slightly different depths. Frames that fitted one must fit the others, so they
// may reach this far past the limit; the next call then overflows as usual.
constexpr size_t kThawAllowanceBytes = 32 * kKiB;

FrozenStack& stack_in(Ref chunk) {
  return heap::load_reference(chunk, kChunkWordsOffset).field<FrozenStack>(kArrayElementsOffset);
}

ChunkState& state_of(Ref chunk) { return chunk.field<ChunkState>(kChunkStateOffset); }

// False if it has none. A thread that copies them reaches no safepoint, so the wait is short.
bool claim_frames(Ref chunk, ChunkState purpose) {
  for (;; spin_pause()) {
    const ChunkState seen = compare_and_exchange(state_of(chunk), ChunkState::kFrozen, purpose);
    if (seen != ChunkState::kBeingCopied) return seen == ChunkState::kFrozen;
  }
}

Address end_of_frames(Address entry_fp) { return entry_fp - sizeof(TemplateFrame); }

// Of a frame above the entry.
bool pins(const Frame& frame) {
  return frame.kind == FrameKind::kEntry ||
         (frame.kind == FrameKind::kNative && frame.native_role() == NativeRole::kOrdinary);
}

// An array that is far too long is dropped too: a thread that was once deep may sleep for ever.
Throws<void> fit_array(Thread& thread, Handle chunk, uint32_t offset, const Class& type,
                       size_t length) {
  constexpr size_t kHarmlessSurplus = 64;
  const Ref old = heap::load_reference(chunk, offset);
  const size_t capacity = old.is_null() ? 0 : old.array_length();
  if (capacity >= length && capacity <= 4 * length + kHarmlessSurplus) return {};
  const auto array = heap::allocate_array(thread, type, static_cast<int32_t>(length));
  if (!array) return array.thrown();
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

const Resumption* thaw(Thread& thread, Ref chunk) {
  const NoSafepoint no_safepoint{thread};
  FrozenStack& stack = stack_in(chunk);
  const Address entry_fp = at_address<FrameLink>(thread.anchor)->caller_fp;
  const Address start = end_of_frames(entry_fp) - stack.frame_bytes;
  if (start + kThawAllowanceBytes < thread.normal_stack_limit()) return nullptr;

  claim_frames(chunk, ChunkState::kEmpty);
  const Ref references = heap::load_reference(chunk, kChunkReferencesOffset);
  stack.restore_references([&](size_t index) { return heap::load_element(references, index); });
  for (size_t index = 0; index < stack.used_references; ++index) {
    heap::store_element(references, index, Ref{});
  }
  stack.relocate(start, entry_fp, thread.lock_depth());
  for (const LockEntry& entry : stack.locks()) thread.push_lock(entry);
  thread.awaited_object = stack.awaited_object;
  thread.is_waiting = stack.is_waiting;
  thread.runtime_arguments[0] = address_of(stack.waiter);
  thread.resumption = {.sp = start,
                       .fp = start + stack.anchor_offset,
                       .pc = stubs.finish_suspended_call,
                       .image = at_address<void>(stack.frames()),
                       .image_bytes = stack.frame_bytes};
  return &thread.resumption;
}

}  // namespace

Suspension::Suspension(Thread& thread) : thread_{thread} {
  if (pin_count_field.at<int32_t>(innermost_continuation(thread)) != 0) {
    pinning_ = Pinning::kCriticalSection;
  } else if (thread.stack_limit != thread.normal_stack_limit()) {
    pinning_ = Pinning::kCriticalSection;  // The reserved zone is open, and is the carrier's.
  } else {
    survey_frames();
  }
}

void Suspension::survey_frames() {
  constexpr size_t kUsualCount = 64;
  references_.reserve(kUsualCount);
  code_.reserve(kUsualCount);

  FrameWalker frames{thread_};
  // The wrappers that suspend keep nothing in registers.
  const bool needs_registers = frames.frame().kind != FrameKind::kNative;
  start_ = thread_.anchor - (needs_registers ? sizeof(SavedRegisters) : 0);
  for (; !frames.frame().enters_continuation(); frames.next()) {
    const Frame& frame = frames.frame();
    if (pins(frame)) {
      pinning_ = Pinning::kNativeFrame;
      return;
    }
    visit_references(frame, [&](Ref& slot) {
      if (!slot.is_null()) references_.push_back(&slot);
    });
    if (frame.kind == FrameKind::kNative) continue;
    if (frame.code->method != nullptr) {
      if (code_.empty() || code_.back() != frame.code) code_.push_back(frame.code);
    } else if (const Class* type = &frame.header().method->keeper(); can_be_unloaded(*type)) {
      if (classes_.empty() || classes_.back() != type) classes_.push_back(type);
    }
  }
  entry_ = frames.frame();
  outer_lock_count_ = entry_.header().lock_mark / sizeof(LockEntry);
  if (!thread_.jni_locks.empty()) pinning_ = Pinning::kMonitor;
}

size_t Suspension::frame_bytes() const { return end_of_frames(entry_.fp) - start_; }

Throws<void> Suspension::keep_code_alive() {
  keepers_.clear();
  for (Code* code : code_) {
    HandleScope scope{thread_};
    const auto keeper = code::keeper_of(thread_, *code, *linker::well_known.object_array);
    if (!keeper) return keeper.thrown();
    keepers_.push_back(scope.escape(*keeper));
  }
  for (const Class* type : classes_) keepers_.push_back(heap::mirror_of(thread_, *type));
  return {};
}

Throws<void> Suspension::reserve() {
  if (const auto room = check_for_room(thread_); !room) return room;
  chunk_ = thread_.handle(chunk_field.get(innermost_continuation(thread_)));
  if (chunk_.is_null()) {
    const auto chunk = chunk_class.allocate(thread_);
    if (!chunk) return chunk.thrown();
    chunk_ = *chunk;
    chunk_field.set(innermost_continuation(thread_), chunk_.peek());
  }
  if (!keep_code_alive() ||
      !fit_array(thread_, chunk_, kChunkWordsOffset,
                 linker::primitive_array_class(ValueKind::kLong),
                 FrozenStack::size_of(lock_count(), frame_bytes()) / sizeof(uint64_t))) {
    return thread_.thrown();
  }
  const size_t awaited_count = 1;
  return fit_array(thread_, chunk_, kChunkReferencesOffset, *linker::well_known.object_array,
                   awaited_count + lock_count() + references_.size() + keepers_.size());
}

const Resumption* Suspension::freeze(void* waiter) {
  const NoSafepoint no_safepoint{thread_};
  const Ref chunk = chunk_.ref(no_safepoint);
  FrozenStack& stack = stack_in(chunk);
  stack = {.origin = start_,
           .waiter = waiter,
           .frame_bytes = static_cast<uint32_t>(frame_bytes()),
           .anchor_offset = static_cast<uint32_t>(thread_.anchor - start_),
           .lock_count = static_cast<uint32_t>(lock_count()),
           .outer_lock_count = static_cast<uint32_t>(outer_lock_count_),
           .awaited_object = std::exchange(thread_.awaited_object, Ref{}),
           .is_waiting = std::exchange(thread_.is_waiting, false)};
  thread_.lock_top -= stack.lock_count;
  std::copy_n(thread_.lock_top, stack.lock_count, stack.locks().begin());
  std::memcpy(at_address<void>(stack.frames()), at_address<void>(start_), stack.frame_bytes);

  const Ref references = heap::load_reference(chunk, kChunkReferencesOffset);
  uint32_t* chain_end = &stack.first_reference;
  const auto take = [&](Ref& slot) {
    heap::store_element(references, stack.used_references++, std::exchange(slot, Ref{}));
    *chain_end = static_cast<uint32_t>(address_of(&slot) - address_of(&stack));
    chain_end = at_address<uint32_t>(address_of(&slot));
  };
  if (!stack.awaited_object.is_null()) take(stack.awaited_object);
  for (LockEntry& entry : stack.locks()) take(entry.object);
  for (const Ref* slot : references_) {
    take(*at_address<Ref>(stack.frames() + (address_of(slot) - start_)));
  }
  for (const Handle keeper : keepers_) {
    heap::store_element(references, stack.used_references++, keeper.peek());
  }
  store_release(state_of(chunk), ChunkState::kFrozen);

  thread_.resumption = {.sp = end_of_frames(entry_.fp), .fp = entry_.fp, .pc = entry_.pc};
  return &thread_.resumption;
}

void resume_if_suspended(Thread& thread, const Resumption* resumption) {
  if (resumption != nullptr) stubs.leave_runtime(&thread, resumption);
}

int32_t yield_continuation(Thread* thread) {
  const Resumption* resumption = nullptr;
  {
    const HandleScope scope{*thread};
    Suspension suspension{*thread};
    if (suspension.pinning() != Pinning::kNone) return raw(suspension.pinning());
    if (suspension.reserve()) {
      notify_tools(tool_hooks.continuation_yielding, *thread);
      resumption = suspension.freeze(nullptr);
    }
  }
  resume_if_suspended(*thread, resumption);
  return 0;
}

void resume_continuation(Thread* thread, RefBits continuation) {
  resume_if_suspended(*thread, thaw(*thread, chunk_field.get(Ref::from_bits(continuation))));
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
  auto copy = std::make_unique<StackCopy>(
      chunk, [](Ref object, size_t offset) { return heap::load_reference(object, offset); });
  store_release(state_of(chunk), ChunkState::kFrozen);
  return copy;
}

void* frozen_waiter(Ref continuation) {
  const Ref chunk = chunk_field.get(continuation);
  const bool is_frozen = !chunk.is_null() && load_acquire(state_of(chunk)) != ChunkState::kEmpty;
  return is_frozen ? stack_in(chunk).waiter : nullptr;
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
  FrameWalker frames{thread};
  for (Ref each = innermost_continuation(thread); !each.is_null(); each = parent_field.get(each)) {
    if (pin_count_field.at<int32_t>(each) != 0) return Pinning::kCriticalSection;
    // The first step leaves the native method that asks, and later ones the inner entry.
    for (frames.next(); !frames.frame().enters_continuation(); frames.next()) {
      if (pins(frames.frame())) return Pinning::kNativeFrame;
    }
    if (!thread.jni_locks.empty()) return Pinning::kMonitor;
    if (scope_field.get(each) == scope) break;
  }
  return Pinning::kNone;
}

// The class is running its own native method, so it is linked.
const Method& continuation_body(Thread& thread) { return **enter_method.load(thread); }

}  // namespace bromo::runtime
