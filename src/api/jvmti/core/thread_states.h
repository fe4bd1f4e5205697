// What JVMTI keeps for each Java thread, platform or virtual, and for each thread of the system.
//
// A frame is known by its height, which counts from 1 at the oldest activation. Unlike an address,
// that survives deoptimization and the moves of a virtual thread.
#pragma once

#include <optional>

#include "api/jvmti/core/environment.h"
#include "api/jvmti/core/held_value.h"
#include "base/mutex.h"
#include "layout/frames/frame_walker.h"

namespace bromo::jvmti {

// What one environment has asked of one thread.
struct Subscription {
  const Environment* env;
  const void* storage = nullptr;
  EventSet events = 0;
  std::vector<int32_t> frame_pops;  // The heights of the frames.
};

// PopFrame or ForceEarlyReturn, which the thread carries out when it next runs that frame.
struct FrameAction {
  enum class Kind : uint8_t { kReturn, kPop, kRepeatCall };

  Kind kind;
  int32_t height;
  Bci call{};  // The call's bci in the frame below a popped one.
  // The result; the MemberName that a popped call has lost; or the slots of the arguments.
  std::vector<HeldValue> values{};
};

// What a debugger has seen and changed of an optimized frame, kept until it is deoptimized. The
// code is invalidated, so no later frame can be mistaken for this one.
struct FrameEdit {
  const Code* code;
  int32_t height;  // The height of the frame's outermost activation.
  std::vector<HeldValue> objects{};
  std::vector<std::pair<size_t, HeldValue>> values{};
};

struct JavaThreadState {
  Subscription& subscription(const Environment& env);
  const Subscription* find_subscription(const Environment& env) const;

  std::vector<Subscription> subscriptions;
  // If unset, a virtual thread follows `suspends_virtual_threads`.
  std::optional<bool> is_suspended;
  HeldValue stop_exception;
  std::optional<FrameAction> action;
  std::vector<FrameEdit> edits;
};

// Locks the table of states, with a leaf lock, and finds one thread's state in it. The thread is
// running.
class LockedState : Immovable {
 public:
  enum Mode : uint8_t { kFind, kCreate, kCreateForStorage };

  // Creating fails only if the thread is not alive.
  explicit LockedState(Ref java_thread, Mode mode = kFind);

  explicit operator bool() const { return state_ != nullptr; }
  JavaThreadState* operator->() const { return state_; }

 private:
  MutexLock lock_;
  JavaThreadState* state_ = nullptr;
};

// False until an agent first asks more of one thread than storage. Until then, switching virtual
// threads takes no lock.
bool has_per_thread_requests();

void for_each_thread_state(FunctionRef<void(JavaThreadState& state, bool is_virtual)> visit);
void forget_thread_state(Ref java_thread);
void forget_in_thread_states(const Environment& env);

bool is_virtual(Ref java_thread);
// The bits of JVMTI_JAVA_LANG_THREAD_STATE_MASK and their refinements.
jint status_bits(Ref java_thread);
inline bool is_alive(Ref java_thread) {
  return (status_bits(java_thread) & JVMTI_THREAD_STATE_ALIVE) != 0;
}

// Whether the stopped thread is between a virtual thread and its carrier.
bool is_switching(const Thread& thread);
// Returns the thread that is running the Java thread's frames, or null. The world is stopped.
Thread* executor_of(Ref java_thread);

int32_t height_of(ActivationWalker activation);
// Returns the height of the newest activation.
inline int32_t stack_height(const ThreadRecord& stack) {
  return height_of(ActivationWalker{stack});
}

// The default for virtual threads whose state does not say. It changes only in a stopped world.
inline bool suspends_virtual_threads = false;

bool is_suspended(Ref java_thread);

// Whether the thread's frames stay as they are while `self` looks at them.
inline bool is_current_or_suspended(const Thread& self, Ref java_thread) {
  return java_thread == self.current_thread || java_thread == self.carrier_thread ||
         is_suspended(java_thread);
}

}  // namespace bromo::jvmti

namespace bromo {

// JVMTI's state for an OS thread. Only that thread changes it, or a thread that has stopped it. A
// virtual thread cannot unmount in a callback, so what lasts no longer than a callback is safe
// here.
struct ToolState {
  static ToolState& of(Thread& thread) {
    if (thread.tool_state == nullptr) thread.tool_state = new ToolState;
    return *thread.tool_state;
  }

  // Between a virtual thread and its carrier, where there are no events.
  bool is_switching = false;
  bool defers_suspension = false;
  jvmti::EventSet in_callbacks = 0;  // The events that must not nest, and are in progress.

  Address last_step = 0;  // The address of the instruction that is being stepped.
  // The thread is being stepped, and its next instruction follows a PopFrame.
  bool repeats_call = false;
  bool has_caught = false;       // The next instruction is a handler's first.
  bool has_posted_exit = false;  // For the return that the interpreter is about to repeat.
  int32_t thrown_hash = 0;       // The identity hash of the exception that was last reported.
  bool thrown_in_optimized = false;
  std::vector<uint64_t> operands;  // The image of a Resumption.

  uint64_t next_sample = 0;  // A value of Thread::allocated_bytes.
  std::vector<std::pair<jvmtiEvent, jvmti::HeldValue>> allocations;  // Yet to be posted.
};

}  // namespace bromo
