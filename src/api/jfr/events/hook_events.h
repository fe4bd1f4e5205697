// The functions behind threads/recorder_hooks.h that only write events.
#pragma once

#include "threads/recorder_hooks.h"

namespace bromo::jfr {

void connect_allocation_events(RecorderHooks& hooks);
void connect_class_events(RecorderHooks& hooks);
void connect_code_events(RecorderHooks& hooks);
void connect_collection_events(RecorderHooks& hooks);
void connect_deprecation_events(RecorderHooks& hooks);
void connect_phase_events(RecorderHooks& hooks);
void connect_thread_events(RecorderHooks& hooks);
void connect_vm_events(RecorderHooks& hooks);
void connect_waiting_events(RecorderHooks& hooks);

// For the hooks that have more to do.
void report_definition(Thread& thread, const Class& type);
void report_unloading(const Class& type);
void report_thread_end(Thread& thread);

}  // namespace bromo::jfr
