// Setting up the heap, and each thread's part of it.
#include "heap/heap.h"

#include "heap/cycles/collector.h"
#include "heap/cycles/collector_state.h"
#include "heap/space/memory_limit.h"
#include "heap/space/mutator_space.h"
#include "threads/stubs.h"

namespace bromo::heap {
namespace {

// About what the process holds outside the heap before the program starts.
constexpr size_t kBootedVmBytes = 16 * kMiB;

}  // namespace

constinit Hooks hooks{};

Status initialize() {
  const size_t bytes = options().max_heap_bytes;
  set_object_encoding(options().object_alignment, options().scales_references);
  const size_t capacity = regions_for(bytes);
  Status status = reserve_address_space(Regions::addresses_for(capacity));
  if (!status) return status;
  if (!regions.reserve(capacity)) {
    return Status::error("Could not reserve enough space for {}KB object heap", bytes / kKiB);
  }
  if (options().memory_limit_bytes != 0) {
    regions.set_allowance(regions_within_limit(options().memory_limit_bytes, kBootedVmBytes));
  }
  start_collector();
  return {};
}

bool contains(Address address) {
  return address >= heap_start() && address < start_of(regions.limit());
}

void attach_thread(Thread& thread) { give_barriers_to(thread); }

void detach_thread(Thread& thread) {
  mutator_space.retire_tlab(thread);
  gc.marking.hand_over(thread.overwritten);
}

Address process_stack(Thread& owner, Address fp) { return gc.evacuation.process_stack(owner, fp); }

}  // namespace bromo::heap
