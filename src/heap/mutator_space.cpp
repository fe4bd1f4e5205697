#include "heap/mutator_space.h"

#include <algorithm>

#include "heap/sizing.h"

namespace bromo::heap {
namespace {

// A buffer is zeroed as a whole, and must still be in the nearest cache when it is used.
constexpr size_t kMinBufferBytes = kKiB;
constexpr size_t kMaxBufferBytes = 32 * kKiB;
// A buffer with more room than this is kept when an object does not fit in it.
constexpr size_t kMaxWastedBytes = kKiB;

size_t room_in(RegionIndex region) {
  return region == kNoRegion ? 0 : start_of(region + 1) - regions[region].top;
}

Address bump(RegionIndex region, size_t bytes) {
  return std::exchange(regions[region].top, regions[region].top + bytes);
}

// Threads that allocate little hold little.
size_t next_buffer_bytes(const Thread& thread) {
  return std::clamp<size_t>(align_down(thread.allocated_bytes / 4, kObjectAlignment),
                            kMinBufferBytes, kMaxBufferBytes);
}

}  // namespace

constinit MutatorSpace mutator_space;

Grant MutatorSpace::reserve(Thread& thread, size_t bytes, Placement placement) {
  const MutexLock lock{mutex_};
  Grant grant = stress_is_due() ? Grant{} : reserve_within_budget(thread, bytes, placement);
  if (!grant && thread.is_raising_out_of_memory && placement == Placement::kYoung) {
    grant = reserve_for_emergency(bytes);
  }
  if (!grant) return grant;

  const size_t total = bytes + grant.buffer_bytes;
  stress_bytes_ -= std::min(stress_bytes_, total);
  store_relaxed(thread.allocated_bytes, thread.allocated_bytes + total);
  store_relaxed(allocated_bytes_[raw(placement)], allocated_bytes(placement) + total);
  return grant;
}

void MutatorSpace::prepare(Thread& thread, const Grant& grant, size_t bytes) {
  if (bytes >= kLargeObjectBytes) {
    // The last resort can move it, and then needs room for its hash.
    return regions.zero_large(region_of(grant.start), bytes + kObjectAlignment);
  }
  std::memset(at_address<void>(grant.start), 0, bytes + grant.buffer_bytes);
  if (grant.buffer_bytes == 0) return;
  thread.allocation_top = grant.start + bytes;
  thread.allocation_limit = thread.allocation_top + grant.buffer_bytes;
}

Grant MutatorSpace::reserve_within_budget(Thread& thread, size_t bytes, Placement placement) {
  if (bytes >= kLargeObjectBytes) return reserve_large(bytes, placement);
  return placement == Placement::kYoung ? reserve_young(thread, bytes) : reserve_old(bytes);
}

// The first request after a collection may exceed the budget: collecting again would not help.
RegionIndex MutatorSpace::take_regions(RegionKind kind, size_t count) {
  if (used_ != 0 && used_ + count > budget_) return kNoRegion;
  const RegionIndex first = regions.take(kind, count, kEmergencyRegions);
  if (first != kNoRegion) store_relaxed(used_, used_ + count);
  return first;
}

Grant MutatorSpace::reserve_large(size_t bytes, Placement placement) {
  const bool is_old = placement == Placement::kOld;
  const RegionIndex first = take_regions(is_old ? RegionKind::kOldLarge : RegionKind::kYoungLarge,
                                         regions_for(bytes + kObjectAlignment));
  if (first == kNoRegion) return {};
  if (is_old) regions.object_starts.add(Ref::at(start_of(first)));
  return {start_of(first)};
}

Grant MutatorSpace::reserve_young(Thread& thread, size_t bytes) {
  const bool is_last_in_eden = eden_ != kNoRegion && thread.allocation_limit == regions[eden_].top;
  const bool keeps_buffer =
      !is_last_in_eden && thread.allocation_limit - thread.allocation_top > kMaxWastedBytes;
  if (!keeps_buffer) give_back_buffer(thread);

  if (room_in(eden_) < bytes) {
    const RegionIndex region = take_regions(RegionKind::kEden, 1);
    if (region == kNoRegion) return {};
    eden_ = region;
  }
  size_t buffer = keeps_buffer ? 0 : std::min(next_buffer_bytes(thread), room_in(eden_) - bytes);
  buffer = std::min(buffer, align_down(thread.buffer_cap, kObjectAlignment));
  if (options().stress_collect) {
    const size_t allowed = stress_bytes_ - std::min(stress_bytes_, bytes);
    buffer = std::min(buffer, align_down(allowed, kObjectAlignment));
  }
  return {bump(eden_, bytes + buffer), buffer};
}

Grant MutatorSpace::reserve_old(size_t bytes) {
  if (room_in(old_) < bytes) {
    const RegionIndex region = take_regions(RegionKind::kOld, 1);
    if (region == kNoRegion) return {};
    old_ = region;
  }
  const Address start = bump(old_, bytes);
  regions.object_starts.add(Ref::at(start));
  return {start};
}

Grant MutatorSpace::reserve_for_emergency(size_t bytes) {
  if (bytes >= kLargeObjectBytes || regions.free_count() > kEmergencyRegions) return {};
  if (emergency_ == kNoRegion) emergency_ = regions.take(RegionKind::kEden, 1, 0);
  return room_in(emergency_) < bytes ? Grant{} : Grant{bump(emergency_, bytes)};
}

void MutatorSpace::give_back_buffer(Thread& thread) {
  const size_t unused = thread.allocation_limit - thread.allocation_top;
  if (eden_ != kNoRegion && thread.allocation_limit == regions[eden_].top) {
    regions[eden_].top -= unused;
  }
  thread.allocation_top = thread.allocation_limit = 0;
  store_relaxed(thread.allocated_bytes, thread.allocated_bytes - unused);
  store_relaxed(allocated_bytes_[raw(Placement::kYoung)],
                allocated_bytes(Placement::kYoung) - unused);
}

void MutatorSpace::retire_buffer(Thread& thread) {
  const MutexLock lock{mutex_};
  give_back_buffer(thread);
}

void MutatorSpace::restart(size_t budget, bool keeps_old_region) {
  eden_ = emergency_ = kNoRegion;
  if (!keeps_old_region) old_ = kNoRegion;
  store_relaxed(used_, 0);
  budget_ = budget;
  if (options().stress_collect) stress_bytes_ = draw_stress_bytes();
}

// The interval counts allocations of a typical size. The default one lengthens as the program runs,
// so that start-up is covered densely and a long run still ends.
size_t MutatorSpace::draw_stress_bytes() {
  constexpr size_t kTypicalObjectBytes = 32;
  constexpr size_t kFirstInterval = 256;
  constexpr size_t kIntervalStep = 8;
  const size_t interval = options().stress_interval != 0
                              ? options().stress_interval
                              : kFirstInterval + kIntervalStep * stress_rounds_++;
  return 1 + stress_.next_random() % (2 * (interval - 1) * kTypicalObjectBytes + 1);
}

}  // namespace bromo::heap
