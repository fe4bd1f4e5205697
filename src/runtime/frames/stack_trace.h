// Stack traces: a throwable's backtrace, its StackTraceElements, and the caller of a method.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "layout/frames/frame_walker.h"
#include "layout/metadata/trace_entry.h"
#include "threads/thread.h"

namespace bromo::runtime {

// Throwable.fillInStackTrace. Without memory for it, the trace is left empty.
void fill_in_stack_trace(Thread& thread, Handle throwable);

// Gives the throwable room for a short trace, which `fill_in_reserved_trace` can fill when the heap
// is full.
Throws<void> reserve_stack_trace(Thread& thread, Handle throwable);
void fill_in_reserved_trace(Thread& thread, Handle throwable);

// The span is valid until the next safepoint.
std::span<const TraceEntry> backtrace_of(Ref throwable);

// The newest entry of a throwable's backtrace. Its method is null if the trace is empty, or
// starts in a hidden frame.
TraceEntry origin_of(Ref throwable);

// Fills the StackTraceElements that the array already holds.
Throws<void> describe_backtrace(Thread& thread, Handle backtrace, Handle elements);
Throws<void> describe_entry(Thread& thread, TraceEntry entry, Handle element);

// Returns the visible activations of `target`, which is the caller or is stopped. New handles of
// `thread` keep their classes alive. Reaches no safepoint.
std::vector<TraceEntry> capture_stack(Thread& thread, const ThreadRecord& target, size_t max_depth);
// Returns a StackTraceElement[].
Throws<Handle> to_stack_trace_elements(Thread& thread, std::span<const TraceEntry> entries);

// Returns the stack trace of any thread, the caller included, or null if the thread is not alive.
Throws<Handle> stack_trace_of(Thread& thread, Handle java_thread);

// Whether stack traces leave the method out.
bool is_hidden_frame(const Method& method);

// Whether the method is part of how reflection or a method handle makes a call.
bool is_reflection_frame(const Method& method);
// Moves on to the next activation that is not `is_reflection_frame`.
void step_to_caller(ActivationWalker& activations);

}  // namespace bromo::runtime
