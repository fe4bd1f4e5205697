// Setting up the heap, and each thread's part of it.
#include "heap/heap.h"

#include "heap/collector.h"
#include "heap/evacuation.h"
#include "heap/marking.h"
#include "heap/memory_limit.h"
#include "heap/mutator_space.h"
#include "threads/stubs.h"

namespace bromo::heap {
namespace {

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
  set_object_alignment(options().object_alignment);
  const size_t capacity = regions_for(bytes);
  std::string complaint = reserve_address_space(Regions::addresses_for(capacity));
  if (!complaint.empty()) return complaint;
  if (!regions.reserve(capacity)) {
    return format("Could not reserve enough space for {}KB object heap", bytes / kKiB);
  }
  if (options().memory_limit_bytes != 0) {
    regions.set_allowance(regions_within_limit(options().memory_limit_bytes, kBootedVmBytes));
  }
  start_collector();
  bromo::hooks.thread_attached = give_barriers_to;
  bromo::hooks.claim_roots = [](Thread& owner, Address fp) {
    return evacuation.claim_roots(owner, fp);
  };
  bromo::hooks.thread_detaching = detach_thread;
  return {};
}

bool contains(Address address) {
  return address >= heap_start() && address < start_of(regions.limit());
}

}  // namespace bromo::heap
