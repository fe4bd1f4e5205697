// Starting operating-system threads.
#pragma once

#include <pthread.h>

#include <optional>

#include "base/units.h"

namespace bromo::os {

// Starts a thread that nobody joins. Returns nullopt if the system has no more threads, or no room
// for the stack.
[[nodiscard]] std::optional<pthread_t> start_thread(size_t stack_bytes, void* (*body)(void*),
                                                    void* argument = nullptr);

// The kernel's id of a thread that has not ended.
int thread_id_of(pthread_t thread);

}  // namespace bromo::os
