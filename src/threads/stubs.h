// The generated stubs and the hooks that earlier layers call and later layers fill.
// docs/architecture.md gives the calling convention that these descriptions assume.
#pragma once

#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo {

struct Stubs {
  // Calls `method->entry` with `method->argument_slots` slots, through an entry frame that saves
  // the anchor and restores it. An exception comes back to the call's return address, pending, with
  // only the frame pointer and the thread register valid. The code's kind is kEntry.
  uint64_t (*call_java)(ThreadRecord* thread, const Method* method, const uint64_t* slots);

  // Abandons the C++ frames of an entry point, and its exit frame.
  void (*leave_runtime)(ThreadRecord* thread, const Resumption* resumption);

  // --- Method entries

  Address interpret;
  // The entry of an unbound native method: calls runtime::link_native, then goes on to the method's
  // new entry.
  Address link_native;
  // For an abstract method, or one that the linker made to stand for a failed selection: calls
  // runtime::throw_selection_error.
  Address selection_error;
  // The entry of a redefined method: goes on to its replacement.
  Address forward_to_replacement;
  Address handle_primitives[raw(HandlePrimitive::kLinkToNative) + 1];

  // Goes on to the method's entry; or, under kOnlyInterpret, to the interpreter.
  Address enter_method;

  // --- Called by generated code

  // Calls the function in the scratch register with the thread and its `runtime_arguments`, through
  // an exit frame. Keeps every other register, and returns the result in the scratch register.
  // If an exception is pending afterwards, it resumes where runtime::unwind says instead.
  Address call_runtime;
  // Like call_runtime, for runtime::throw_object with the result register as its argument.
  Address throw_exception;
  // Like call_runtime, for runtime::poll.
  Address poll;
  // Jumped to with no frame, in place of a return. Like call_runtime, but the function's result is
  // returned in the result register.
  Address return_from_runtime;
  // The two deoptimization stubs make an exit frame, and resume where the runtime function of the
  // same name says.
  Address deoptimize;
  Address deoptimize_invalidated;

  // --- Jumped to with no frame, and the caller's return address on top of the stack

  // From a prologue, with the arguments and the method register intact. Calls
  // runtime::stack_overflow, and if that returns, enters the method again.
  Address stack_overflow;
  // From a return whose poll fired, indexed by whether the result is a reference. Calls
  // runtime::poll_at_return, and returns the result.
  Address poll_at_return[2];

  // --- Where a Resumption continues a template frame, in the interpreter. They need only the
  // frame pointer, the thread register and the frame's `position` and `resume_depth`.

  Address resume_at_instruction;
  // Indexed by the result's slot count. Pushes the result register, and continues after the invoke
  // at `position`.
  Address resume_after_call[3];
  // Throws the result register from `position`, which it leaves as it is.
  Address resume_throwing;
  // Goes on after the monitorenter at `position`.
  Address resume_after_monitor_enter;
  // Returns the result register from the frame, indexed by whether the result is a reference.
  Address resume_returning[2];
  // Leaves the frame, which may be of any kind, and goes on as if its caller had called
  // `throw_exception`.
  Address throw_from_caller;
  // Jumped to from anywhere: carries out the thread's `resumption`.
  Address resume;

  // Where a Resumption continues an exit frame that has been thawed: like the rest of call_runtime,
  // for runtime::finish_suspended_call.
  Address finish_suspended_call;
};

extern Stubs stubs;

struct Hooks {
  // Constructs the exception and leaves it, or whatever went wrong instead, pending.
  void (*raise)(Thread& thread, Error error, const std::string* message, Handle cause);
  // The heap sets up and retires a thread's buffers. Neither hook reaches a safepoint.
  void (*thread_attached)(Thread& thread);
  void (*thread_detaching)(Thread& thread);
  // Processes the stack of `owner` for the collector: updates the references in its frames, from
  // the newest at least as far as `fp`. Returns the last frame pointer that is up to date, or
  // Thread::kAllFrames once the owner is kInUse. The caller is running, and is the owner or has
  // stopped it.
  Address (*process_stack)(Thread& owner, Address fp);
  const void* jni_functions;
};

extern Hooks hooks;

}  // namespace bromo
