// The optimizer's work list, and the threads that work on it.
#pragma once

#include "api/commands/commands.h"
#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::vm {

// Whether the method has optimized code for calls, or for the loop at `osr_bci`.
bool has_code(const Method& method, int32_t osr_bci);

// Asks for optimized code, for on-stack replacement unless `osr_bci` is kNotOsr. Asking twice does
// no harm. With `wait`, returns only when the attempt is over.
void request_optimization(Thread& thread, Method& method, int32_t osr_bci, bool wait);

// Asks for the method's next code on its way to the top tier.
void request_top_tier(Thread& thread, Method& method);

std::span<const commands::Command> queue_commands();

// Starts a thread of the VM's own, which Java does not see. `body` runs in the running state.
// Returns false if the system has no more threads to give.
bool start_vm_thread(const char* name, void (*body)(Thread&));

}  // namespace bromo::vm
