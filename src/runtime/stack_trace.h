// Stack traces: a throwable's backtrace, its StackTraceElements, and the caller of a method.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "layout/frame_walker.h"
#include "threads/thread.h"

namespace bromo::runtime {

// A place in a method. It does not keep the method's class alive.
struct TraceEntry {
  Link<Method> method;
  Bci bci;
};

// Throwable.fillInStackTrace. Without memory for it, the trace is left empty.
void fill_in_stack_trace(Thread& thread, Handle throwable);

// The newest entry of a throwable's backtrace. Its method is null if the trace is empty, or starts
// in a hidden frame.
TraceEntry origin_of(Ref throwable);

// Fills the StackTraceElements that the array already holds.
Throws<void> describe_backtrace(Thread& thread, Handle backtrace, Handle elements);
Throws<void> describe_entry(Thread& thread, TraceEntry entry, Handle element);

// The visible activations of `target`, which is the caller or is stopped. New handles of `thread`
// keep their classes alive. It reaches no safepoint.
std::vector<TraceEntry> capture_stack(Thread& thread, const Thread& target, size_t max_depth);
// A StackTraceElement[].
Throws<Handle> to_stack_trace_elements(Thread& thread, std::span<const TraceEntry> entries);

// "java.lang.Thread.run(java.base@25/Thread.java:1474)", for thread dumps and logs.
std::string format_entry(TraceEntry entry);

// Whether the method is part of how reflection or a method handle makes a call.
bool is_reflection_plumbing(const Method& method);

}  // namespace bromo::runtime
