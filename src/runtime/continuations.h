// jdk.internal.vm.Continuation: moving frames from a thread's stack to the heap, and back.
//
// A continuation's frames are those above the frame of `enterSpecial`. They move all at once, with
// the exit frame of the runtime call that suspends them, and go on in `finish_suspended_call`.
#pragma once

#include <vector>

#include <memory>
#include "layout/frame_walker.h"
#include "layout/frozen_stack.h"
#include "threads/thread.h"

namespace bromo::runtime {

// Why a continuation cannot be suspended, numbered as the library does.
enum class Pinning : int32_t { kNone = 0, kCriticalSection = 2, kNativeFrame = 3, kMonitor = 4 };

// The steps of suspending the innermost continuation, from an entry point that generated code has
// called. Nothing has changed until the last. It needs a HandleScope that outlasts it.
class Suspension : Immovable {
 public:
  // The thread is in a continuation.
  explicit Suspension(Thread& thread);

  Pinning pinning() const { return pinning_; }
  // If it is not pinned: allocates all that `freeze` needs.
  Throws<void> reserve();
  // Returns where `enterSpecial` goes on. Nothing may reach a safepoint from here to there.
  const Resumption* freeze(void* waiter);

 private:
  void survey_frames();
  size_t lock_count() const { return thread_.lock_depth() - outer_lock_count_; }
  size_t frame_bytes() const;
  Throws<void> keep_code_alive();

  Thread& thread_;
  Pinning pinning_ = Pinning::kNone;
  Frame entry_{};
  Address start_ = 0;
  size_t outer_lock_count_ = 0;
  std::vector<const Ref*> references_;  // The slots of the frames that are not null.
  std::vector<Code*> code_;
  std::vector<const Class*> classes_;  // Of interpreted frames, if they can be unloaded.
  std::vector<Handle> keepers_;
  Handle chunk_;
};

// Continues there, if anywhere. The C++ frames that it abandons hold nothing to destroy.
void resume_if_suspended(Thread& thread, const Resumption* resumption);

// Null outside any.
Ref innermost_continuation(const Thread& thread);
// Whether it has been suspended at some time, and has not ended.
bool has_frames(Ref continuation);
// Null unless it is suspended. It may be resumed at any time afterwards.
std::unique_ptr<StackCopy> copy_frozen_stack(Ref continuation);
// What `freeze` was given; null if it is not suspended. Only whoever is to resume it may ask.
void* frozen_waiter(Ref continuation);
// How many continuations the thread is in, out to the innermost of `scope`; 0 if there is none.
size_t depth_of_scope(const Thread& thread, Ref scope);

// The native methods of the same names. Outside a continuation they do nothing.
Throws<void> pin(Thread& thread);
Throws<void> unpin(Thread& thread);
Pinning pinning_in_scope(Thread& thread, Ref scope);

// Continuation.enter, which `enterSpecial` calls.
const Method& continuation_body(Thread& thread);

}  // namespace bromo::runtime
