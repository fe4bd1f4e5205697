#include "heap/space/memory_limit.h"

#include <malloc.h>
#include <unistd.h>

#include <cstdio>

#include "base/options/options.h"
#include "base/os/os.h"
#include "heap/heap.h"
#include "heap/space/regions.h"
#include "layout/metadata/address_space.h"

namespace bromo::heap {
namespace {

// Measuring takes system calls, so the next measurement waits until this much more has been asked
// for.
constexpr size_t kUnmeasuredBytes = kMiB;

constinit size_t requested_bytes = 0;
constinit size_t demand_when_measured = 0;

// The margin is for the kernel's tables and the VM's, which grow with the heap, and for what stacks
// and the compiler add between two measurements.
size_t margin_of(size_t limit_bytes) { return 8 * kMiB + limit_bytes / 20; }

// Pages of files do not count: the system reclaims them before it kills a process.
size_t resident_anonymous_bytes() {
  size_t resident = 0;
  size_t of_files = 0;
  if (std::FILE* file = std::fopen("/proc/self/statm", "re")) {
    if (std::fscanf(file, "%*u %zu %zu", &resident, &of_files) != 2) resident = of_files = 0;
    std::fclose(file);
  }
  return (resident - of_files) * os::page_bytes();
}

// A request may use up half of the margin, so that a program whose heap has just filled can still
// load the classes that handle the error.
bool try_make_room(size_t bytes) {
  const size_t limit = options().memory_limit_bytes;
  const size_t other = bytes_outside_heap() + std::min(bytes, limit);
  if (other + regions.used_count() * kRegionBytes + margin_of(limit) / 2 > limit) return false;
  regions.set_allowance(regions_within_limit(limit, other));
  regions.shrink_to(regions.allowance());
  return true;
}

// The library frees the memory of dead buffers on another thread, some time after a collection.
bool wait_for_cleaners(Thread& thread, FunctionRef<bool()> is_enough) {
  constexpr useconds_t kFirstWaitMicros = 1000;
  constexpr useconds_t kLongestWaitMicros = 128'000;
  const BlockedScope blocked{thread};
  for (useconds_t wait = kFirstWaitMicros; wait <= kLongestWaitMicros; wait *= 2) {
    usleep(wait);
    malloc_trim(0);
    if (is_enough()) return true;
  }
  return false;
}

}  // namespace

size_t bytes_outside_heap() {
  const size_t resident = resident_anonymous_bytes();
  return resident - std::min(resident, regions.committed_count() * kRegionBytes);
}

size_t regions_within_limit(size_t limit_bytes, size_t other_bytes) {
  const size_t room = limit_bytes - std::min(limit_bytes, other_bytes + margin_of(limit_bytes));
  return std::max(room, kMinHeapBytes) / kRegionBytes;
}

void fit_heap_under_limit() {
  regions.set_allowance(regions_within_limit(options().memory_limit_bytes, bytes_outside_heap()));
}

bool wait_for_larger_allowance(Thread& thread) {
  const size_t before = regions.allowance();
  return before < regions.capacity() && wait_for_cleaners(
                                            thread,
                                            [&] {
                                              fit_heap_under_limit();
                                              return regions.allowance() > before + before / 50;
                                            });
}

bool make_room_outside_heap(Thread& thread, size_t bytes) {
  if (options().memory_limit_bytes == 0) return true;
  // Profiles and resolutions do not call this function, so metadata is also counted after it is
  // allocated.
  const size_t demand = fetch_add(requested_bytes, bytes) + bytes + used_bytes(Space::kMetadata);
  if (demand - load_relaxed(demand_when_measured) < kUnmeasuredBytes) return true;
  const auto has_room = [&] { return try_make_room(bytes); };
  if (!has_room()) {
    collect(thread, Cause::kLastResort);
    if (!wait_for_cleaners(thread, has_room)) return false;
  }
  store_relaxed(demand_when_measured, demand);
  return true;
}

}  // namespace bromo::heap
