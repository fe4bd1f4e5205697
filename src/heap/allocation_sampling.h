// What a profiler needs in order to sample allocations.
#pragma once

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::heap {

// Called for each object that did not fit its thread's TLAB. The sampler reaches no safepoint.
inline void (*allocation_sampler)(Thread& thread, const Class& type, size_t bytes) = nullptr;

// Gives up the last `bytes` of the running thread's TLAB.
inline void shorten_tlab(Thread& thread, size_t bytes) {
  bytes = align_down(std::min(bytes, thread.allocation_limit - thread.allocation_top),
                     object_alignment());
  store_relaxed(thread.allocation_limit, thread.allocation_limit - bytes);
  store_relaxed(thread.allocated_bytes, thread.allocated_bytes - bytes);
}

}  // namespace bromo::heap
