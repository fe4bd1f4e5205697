// Only allocations that need a new buffer reach the VM, so the rest run at full speed. An object is
// the more likely to be one of those the larger it is, which is the weighting that is wanted.
#pragma once

#include <random>

#include "heap/allocation.h"
#include "heap/allocation_sampling.h"

namespace bromo::sampler {

// Gives up a random part of the thread's new buffer. Otherwise a loop could fall into step with the
// buffers, and always end them at one place. Returns another random number.
inline uint32_t vary_buffer_end(Thread& thread, size_t most_bytes) {
  std::minstd_rand random{static_cast<uint32_t>(
      (heap::allocated_bytes(thread) + thread.os_id) * 0x9E3779B97F4A7C15 >> 32)};
  heap::shorten_tlab(thread, random() % (most_bytes + 1));
  return random();
}

}  // namespace bromo::sampler
