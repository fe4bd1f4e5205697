// Setting up the heap, and each thread's part of it.
#include "heap/heap.h"

#include "heap/collector.h"
#include "heap/evacuation.h"
#include "heap/footprint.h"
#include "heap/marking.h"
#include "heap/mutator_space.h"
#include "threads/stubs.h"

namespace bromo::heap {
namespace {

static_assert(kMaxHeapBytes == kHeapLimit - kHeapBase);

// About what the process holds outside the heap before the program starts.
constexpr size_t kBootedVmBytes = 16 * kMiB;

void detach_thread(Thread& thread) {
  mutator_space.retire_buffer(thread);
  marking.hand_over(thread.overwritten);
}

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
  if (options().memory_limit_bytes != 0) {
    regions.set_allowance(regions_within_limit(options().memory_limit_bytes, kBootedVmBytes));
  }
  start_collector();
  bromo::hooks.thread_attached = give_barriers_to;
  bromo::hooks.claim_roots = [](Thread& owner) { evacuation.claim_roots(owner); };
  bromo::hooks.thread_detaching = detach_thread;
  return {};
}

bool contains(Address address) {
  return address >= kHeapBase && address < start_of(regions.limit());
}

}  // namespace bromo::heap
