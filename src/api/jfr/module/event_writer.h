// The VM's side of jdk.jfr.internal.event.EventWriter, with which Java code writes into its
// thread's buffer. A virtual thread uses its carrier's, and stays mounted during an event.
#pragma once

#include <string>
#include <vector>

#include "threads/thread.h"

namespace bromo::jfr {

// Ready for an event of the current thread. Null until `new_event_writer`. It throws unless a
// `commit` method that the recorder has written is asking.
Throws<Handle> current_event_writer(Thread& thread);
Throws<Handle> new_event_writer(Thread& thread);
void release_event_writer();

// Makes room for the rest of an event. It may reach a safepoint.
void grow_event(Thread& thread, Handle writer, int32_t used_bytes, int32_t wanted_bytes);
// Returns `end`; or where the event starts, if it has to be written again. The thread need not be
// running.
Address commit_event(Address end);

// The frames of an event's stack that are in these methods are left out. An empty method
// name stands for all of the class's.
int64_t add_stack_filter(std::vector<std::string> classes, std::vector<std::string> methods);
void remove_stack_filter(int64_t id);
// A negative `filter` is none.
uint64_t stack_trace_key(Thread& thread, int32_t skipped_frames, int64_t filter);

}  // namespace bromo::jfr
