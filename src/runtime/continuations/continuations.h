// jdk.internal.vm.Continuation, and moving its frames back from the heap to a thread's stack.
//
// A continuation's frames are the frames above the frame of `enterSpecial`. Resuming thaws only the
// newest few. Older frames follow when control returns to them, or a walk of the stack gets there.
#pragma once

#include <memory>

#include "layout/frames/frame_walker.h"
#include "layout/frames/frozen_stack.h"
#include "threads/thread.h"

namespace bromo::runtime {

// Why a continuation cannot be suspended, numbered as the library does.
enum class Pinning : int32_t { kNone = 0, kCriticalSection = 2, kNativeFrame = 3, kMonitor = 4 };

bool is_pinned_by_library(Ref continuation);
// Whether this frame, above the continuation's entry frame, prevents a suspension.
inline bool pins_continuation(const Frame& frame) {
  return frame.kind == FrameKind::kEntry ||
         (frame.kind == FrameKind::kNative && frame.native_role() == NativeRole::kOrdinary);
}

// These two functions take the frame pointer of an entry frame.
inline bool enters_virtual_thread(Address entry_fp) {
  return NativeRole{TemplateFrame::at(entry_fp).position} == NativeRole::kEntersVirtualThread;
}
inline uint32_t outer_lock_count(Address entry_fp) {
  return TemplateFrame::at(entry_fp).lock_mark / sizeof(LockEntry);
}

// The continuation's StackChunk. Null before its first suspension.
Ref chunk_of(Ref continuation);
// The innermost continuation's chunk, which is made if need be.
Throws<Handle> ensure_chunk(Thread& thread);

// None of the next three functions reaches a safepoint. The thread is the caller, or is stopped.

// The entry frame has frozen callees.
void thaw_next_segment(Address entry_fp);
void thaw_all_frames(const ThreadRecord& thread);
// The entries that belong in the gap of the thread's lock stack.
std::vector<LockEntry> copy_frozen_locks(const ThreadRecord& thread);

// Sets the thread's resumption to the return of 0 from the wrapper of `enterSpecial` or `doYield`,
// which `inside` continues. Unless the return has to poll, it goes straight to the caller: the
// processor has not seen the call, and would mispredict a return instruction.
inline const Resumption* return_from_native_frame(Thread& thread, const Resumption& inside) {
  const FrameLink& link = *at_address<FrameLink>(inside.fp);
  const bool polls = address_of(&link.return_pc) > load_relaxed(thread.poll_word);
  thread.resumption =
      polls ? inside
            : Resumption{.sp = address_of(&link + 1), .fp = link.caller_fp, .pc = link.return_pc};
  return &thread.resumption;
}

// Continues at the resumption, if any. The C++ frames that it abandons hold nothing to destroy.
void resume_if_suspended(Thread& thread, const Resumption* resumption);

// Null outside any continuation.
Ref innermost_continuation(const Thread& thread);
// Whether the continuation has been suspended at some time, and has not ended.
bool has_frames(Ref continuation);
// Null unless the continuation stays suspended during the copy. It may be resumed at any time.
std::unique_ptr<StackCopy> copy_frozen_stack(Ref continuation);
// What `freeze` was given; null if the continuation runs. Only the thread that resumes it may ask.
void* frozen_waiter(Ref continuation);
// How many continuations the thread is in, out to the innermost of `scope`; 0 if there is none.
size_t depth_of_scope(const Thread& thread, Ref scope);

// Continuation's native methods `pin`, `unpin` and `isPinned0`. Outside a continuation they have no
// effect.
Throws<void> pin(Thread& thread);
Throws<void> unpin(Thread& thread);
Pinning pinning_in_scope(const Thread& thread, Ref scope);

// Continuation.enter, which `enterSpecial` calls.
const Method& continuation_body(Thread& thread);

}  // namespace bromo::runtime
