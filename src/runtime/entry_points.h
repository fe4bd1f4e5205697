// The functions that generated code calls through Stubs::call_runtime.
//
// Any entry point may reach a safepoint, and may leave an exception pending for the stub to throw.
// A `RefBits` argument is the caller's copy, valid on entry only. Generated code has links, and no
// pointers to metadata.
#pragma once

#include "layout/metadata/resolved.h"
#include "threads/thread.h"

namespace bromo::runtime {

// A reference in an argument or result register.
using RefBits = uint32_t;

// --- For template frames only: they work on the instruction at the frame's `position`.

// Resolves the class that new, anewarray, multianewarray, checkcast or instanceof names.
Link<Class> resolve_class_operand(Thread* thread);
// Resolving a field or a call also initialises the class of a static member. While the initialiser
// is running the permit stays unset, so the caller goes on with the result instead of testing it
// again.
Link<const ResolvedField> resolve_field_operand(Thread* thread);
Link<const ResolvedCall> resolve_call_operand(Thread* thread);
// Returns the value of any ldc, as the bits of its slot.
uint64_t load_constant_operand(Thread* thread);
// Does all the work of new, newarray, anewarray or multianewarray. The stack pointer is at the last
// length, and the caller pops the lengths afterwards.
RefBits allocate_operand(Thread* thread);

// Called when a countdown has gone negative: at bci 0 with the method's own lock taken; or at a
// loop header, whose address is in `position`. The result is 0, or where to jump with the frame as
// it is and every slot in memory. That code needs only the frame pointer and the thread register.
Address method_is_hot(Thread* thread);
Address loop_is_hot(Thread* thread);

// Called before a return, if the lock stack is not as the frame found it (plus a synchronized
// method's own lock on top). Releases the frame's locks, and throws IllegalMonitorStateException if
// due.
void unlock_at_return(Thread* thread);

// For a debugger or an agent; see the hooks of threads/tool_hooks.h. Native wrappers also call
// `method_entered` and `method_returning`.
Address observe_instruction(Thread* thread);
void method_entered(Thread* thread);
void method_returning(Thread* thread, uint64_t result);

// --- For all tiers

RefBits allocate_instance(Thread* thread, Link<Class> type);  // An initialised, concrete class.
RefBits allocate_array(Thread* thread, Link<Class> array_class,
                       int32_t length);  // `length` may be negative.
// `lengths` is an int[], outermost first.
RefBits allocate_multi_array(Thread* thread, Link<Class> array_class, RefBits lengths);
void initialize_class(Thread* thread, Link<Class> type);
// Called at the end of Object.<init>, for an instance of a class with `has_finalizer`.
void register_finalizer(Thread* thread, RefBits object);

// The slow paths of locking, for when the inline sequences fail. The object is not null.
void monitor_enter(Thread* thread, RefBits object);  // May return on another carrier.
void monitor_exit(Thread* thread, RefBits object);

void poll(Thread* thread);

void throw_object(Thread* thread, RefBits throwable);  // Null throws NullPointerException.
void throw_null_pointer(Thread* thread);
void throw_divide_by_zero(Thread* thread);
void throw_index_out_of_bounds(Thread* thread, int32_t index, int32_t length);
void throw_class_cast(Thread* thread, RefBits object, Link<Class> type);
void throw_array_store(Thread* thread, RefBits value);
// The receiver of invokeinterface or invokespecial is not an instance of `type`.
void throw_wrong_receiver(Thread* thread, RefBits receiver, Link<Class> type);
// Throws what is already pending, such as a native method's exception.
void throw_pending(Thread* thread);

// --- Native methods that are bound to these get a wrapper that calls them as entry points.

void monitor_wait(Thread* thread, RefBits object, int64_t millis);  // Object.wait0.
int32_t yield_continuation(Thread* thread);                         // Continuation.doYield.
// Continuation.enterSpecial. Its wrapper calls it only if the frames do not fit on the stack.
void resume_continuation(Thread* thread);

// --- Leaf functions of those wrappers. Those that switch stacks set Thread::resumption.

// The usual yield, from an exit frame that has no registers. Returns false if `yield_continuation`
// must do the yield.
bool yield_without_allocating(Thread* thread);
// Where the continuation's newest segment will start on the stack; 0 if it does not fit.
Address prepare_thaw(Thread* thread, RefBits continuation, Address entry_fp);
// The stack pointer is below that place.
void thaw_newest_segment(Thread* thread, Address entry_fp);

// --- For the stubs of the same names

// Runs the rest of the entry point that suspended a continuation, and returns that entry point's
// result.
int32_t finish_suspended_call(Thread* thread, void* waiter);

// Binds the native method and installs its wrapper. It may run Java code, so the stub's exit frame
// must have saved the argument registers; this function keeps the references among the arguments up
// to date.
void link_native(Thread* thread, Link<Method> method);
void throw_selection_error(Thread* thread, Link<Method> method, RefBits receiver);
// Throws StackOverflowError; or opens the reserved zone and returns, without a safepoint.
void stack_overflow(Thread* thread, Link<Method> method);
// Returns `result`, updated if it is a reference.
uint64_t poll_at_return(Thread* thread, uint64_t result, bool is_reference);

// Finds where a pending exception continues. Called like a C function, inside the exit frame of the
// call that left it pending.
const Resumption* unwind(Thread* thread);
// The two deoptimization functions are called like C functions, inside the exit frame of their
// stubs.
const Resumption* deoptimize(Thread* thread);
const Resumption* deoptimize_invalidated(Thread* thread);

}  // namespace bromo::runtime
