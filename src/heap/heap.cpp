// Setting up the heap, and each thread's part of it.
#include "heap/heap.h"

#include "heap/barriers.h"
#include "heap/collector.h"
#include "threads/stubs.h"

namespace bromo::heap {
namespace {

static_assert(kMaxHeapBytes == kHeapLimit - kHeapBase);

void attach_thread(Thread& thread) {
  thread.card_table = barrier_state.card_table;
  thread.forwarding_floor = barrier_state.forwarding_floor;
  thread.barriers = barrier_state.armed;
}

void detach_thread(Thread& thread) { mutator_space.retire_buffer(thread); }

}  // namespace

constinit Hooks hooks{};

std::string initialize() {
  const size_t bytes = options().max_heap_bytes;
  if (bytes > kMaxHeapBytes) {
    return format("The maximum heap size of {} MB is too large: the limit is -Xmx{}g",
                  align_up(bytes, kMiB) / kMiB, kMaxHeapBytes / kGiB);
  }
  if (bytes < kMinHeapBytes) {
    return format("Too small maximum heap: the least is -Xmx{}m", kMinHeapBytes / kMiB);
  }
  if (options().initial_heap_bytes > bytes) {
    return "Initial heap size set to a larger value than the maximum heap size";
  }
  if (!regions.reserve(regions_for(bytes))) {
    return format("Could not reserve {} MB for the heap at address {:#x}", bytes / kMiB, kHeapBase);
  }
  start_collector();
  bromo::hooks.thread_attached = attach_thread;
  bromo::hooks.thread_detaching = detach_thread;
  return {};
}

bool contains(Address address) { return address - kHeapBase < regions.capacity() * kRegionBytes; }

}  // namespace bromo::heap
