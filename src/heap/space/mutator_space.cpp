#include "heap/space/mutator_space.h"

#include <sched.h>

#include <algorithm>

#include "heap/barriers.h"
#include "heap/pinning.h"
#include "heap/space/pretouch.h"

namespace bromo::heap {
namespace {

size_t room_in(RegionIndex region) {
  return region == kNoRegion ? 0 : start_of(region + 1) - load_relaxed(regions[region].top);
}

bool has_last_buffer_of(const Thread& thread, RegionIndex region) {
  return region != kNoRegion && thread.allocation_limit == regions[region].top;
}

Address bump(RegionIndex region, size_t bytes) {
  const Address start = regions[region].top;
  store_relaxed(regions[region].top, start + bytes);
  return start;
}

}  // namespace

constinit MutatorSpace mutator_space;

MutatorSpace::Shard& MutatorSpace::nearest_shard() {
  return shards_[static_cast<uint32_t>(sched_getcpu()) % load_relaxed(shard_count_)];
}

// A thread that allocates little gets small TLABs.
size_t MutatorSpace::next_tlab_bytes(const Thread& thread) {
  return std::clamp<size_t>(align_down(thread.allocated_bytes / 4, object_alignment()),
                            kMinBufferBytes, kMaxBufferBytes);
}

// Reads the shard without its lock. A wrong guess costs only a page fault in the wrong place.
void MutatorSpace::pretouch_next_region(Thread& thread, size_t bytes) {
  const RegionIndex eden = load_acquire(nearest_shard().eden);
  if (bytes >= kLargeObjectBytes || room_in(eden) >= bytes || remaining() == 0) return;
  request_eden_pretouch(remaining());
  const BlockedScope blocked{thread};
  regions.pretouch_next(1);
}

Grant MutatorSpace::reserve(Thread& thread, size_t bytes, Placement placement) {
  Shard& shard = nearest_shard();
  const MutexLock lock{shard.mutex};
  Grant grant = stress_is_due() ? Grant{} : reserve_within_budget(thread, shard, bytes, placement);
  if (!grant && thread.is_raising_out_of_memory && placement == Placement::kYoung) {
    grant = reserve_for_emergency(bytes);
  }
  if (grant) count(thread, shard, bytes + grant.buffer_bytes, placement);
  return grant;
}

// The next full collection trims the region, and so one counts as free again for the error.
Grant MutatorSpace::reserve_remainder(Thread& thread, size_t bytes) {
  constexpr size_t kErrorBytes = 128 * kKiB;
  constexpr size_t kLeastBytes = 32 * kKiB;  // Less is not worth another full collection.
  const size_t free = align_down(std::min(regions.free_bytes(), kRegionBytes), object_alignment());
  if (bytes >= kLargeObjectBytes || free < kErrorBytes + std::max(bytes, kLeastBytes)) return {};
  const Grant grant = reserve_for_emergency(bytes);
  if (!grant) return grant;
  const size_t buffer = free - kErrorBytes - bytes;
  bump(emergency_, buffer);
  count(thread, nearest_shard(), bytes + buffer, Placement::kYoung);
  return {grant.start, buffer};
}

void MutatorSpace::count(Thread& thread, Shard& shard, size_t bytes, Placement placement) {
  if (options().stress_collect) stress_bytes_ -= std::min(stress_bytes_, bytes);
  store_relaxed(thread.allocated_bytes, thread.allocated_bytes + bytes);
  uint64_t& allocated = shard.allocated_bytes[raw(placement)];
  store_relaxed(allocated, allocated + bytes);
}

uint64_t MutatorSpace::allocated_bytes(Placement placement) const {
  uint64_t sum = 0;
  for (const Shard& shard : shards_) sum += load_relaxed(shard.allocated_bytes[raw(placement)]);
  return sum;
}

void MutatorSpace::prepare(Thread& thread, const Grant& grant, size_t bytes, Placement placement) {
  if (bytes >= kLargeObjectBytes) {
    const RegionIndex first = region_of(grant.start);
    {
      // No collection touches a reserved run, so no pause has to wait for the zeroing.
      const BlockedScope blocked{thread};
      regions.zero_large(first);
    }
    if (placement == Placement::kYoung) regions.set_kind(first, RegionKind::kYoungLarge);
    return;
  }
  std::memset(at_address<void>(grant.start), 0, bytes + grant.buffer_bytes);
  if (grant.buffer_bytes == 0) return;
  thread.allocation_top = grant.start + bytes;
  thread.allocation_limit = thread.allocation_top + grant.buffer_bytes;
}

// A mirror that is made during marking is scanned like any other object.
void MutatorSpace::register_mirror(Ref mirror) {
  const RegionIndex region = region_of(mirror);
  regions.object_starts.add_atomically(mirror);
  if (is_large(regions.kind(region))) regions.set_kind(region, RegionKind::kOldLarge);
  if ((barrier_state.armed & kMarkingBarrier) != 0) marking_barrier(mirror.bits());
}

bool MutatorSpace::lacks_only_budget(size_t bytes) const {
  return (stress_is_due() || used() >= budget()) &&
         regions.free_count() >= regions_for(bytes + object_alignment()) + kEmergencyRegions;
}

Grant MutatorSpace::reserve_within_budget(Thread& thread, Shard& shard, size_t bytes,
                                          Placement placement) {
  if (bytes < kLargeObjectBytes && placement == Placement::kYoung)
    return reserve_young(thread, shard, bytes);
  const MutexLock lock{mutex_};
  return bytes >= kLargeObjectBytes ? reserve_large(bytes) : reserve_old(bytes);
}

RegionIndex MutatorSpace::take_region(RegionKind kind) {
  const RegionIndex region = remaining() == 0 ? kNoRegion : regions.take(kind, kEmergencyRegions);
  if (region != kNoRegion) store_relaxed(used_, used_ + 1);
  return region;
}

// A large object may exceed the budget, or else one that is larger than any budget would wait for
// ever. A compaction can move the object, which then needs room for its hash.
Grant MutatorSpace::reserve_large(size_t bytes) {
  const RegionIndex first = remaining() == 0
                                ? kNoRegion
                                : regions.take_large(bytes + object_alignment(), kEmergencyRegions);
  if (first == kNoRegion) return {};
  store_relaxed(used_, used_ + regions.span(first));
  return {start_of(first)};
}

Grant MutatorSpace::reserve_young(Thread& thread, Shard& shard, size_t bytes) {
  const bool keeps_buffer = !has_last_buffer_of(thread, shard.eden) &&
                            thread.allocation_limit - thread.allocation_top > kMaxWastedBytes;
  if (!keeps_buffer) give_back_buffer(thread, shard);

  if (room_in(shard.eden) < bytes) {
    const MutexLock lock{mutex_};
    const RegionIndex region = take_region(RegionKind::kEden);
    if (region == kNoRegion) return {};
    store_release(shard.eden, region);
  }
  size_t buffer = keeps_buffer ? 0 : std::min(next_tlab_bytes(thread), room_in(shard.eden) - bytes);
  buffer = std::min(buffer, align_down(thread.max_tlab_bytes, object_alignment()));
  if (options().stress_collect) {
    const size_t allowed = stress_bytes_ - std::min(stress_bytes_, bytes);
    buffer = std::min(buffer, align_down(allowed, object_alignment()));
  }
  return {bump(shard.eden, bytes + buffer), buffer};
}

Grant MutatorSpace::reserve_old(size_t bytes) {
  if (room_in(mirrors_) < bytes) {
    const RegionIndex region = take_region(RegionKind::kReserved);
    if (region == kNoRegion) return {};
    open_mirror_region(region);
    regions.set_kind(region, RegionKind::kOld);
  }
  // The mirror is counted at once, because another thread may close the region before
  // `register_mirror` runs.
  Region& record = regions[mirrors_];
  store_relaxed(record.holds_mirrors, true);
  fetch_add(record.live_bytes, static_cast<uint32_t>(bytes));
  return {bump(mirrors_, bytes)};
}

void MutatorSpace::open_mirror_region(RegionIndex region) {
  close_mirror_region();
  pin(Ref::at(start_of(region)));
  mirrors_ = region;
}

void MutatorSpace::close_mirror_region() {
  if (mirrors_ != kNoRegion) unpin(Ref::at(start_of(std::exchange(mirrors_, kNoRegion))));
}

Grant MutatorSpace::reserve_for_emergency(size_t bytes) {
  if (bytes >= kLargeObjectBytes || regions.free_count() > kEmergencyRegions) return {};
  const MutexLock lock{mutex_};
  if (emergency_ == kNoRegion) emergency_ = regions.take(RegionKind::kEden, 0);
  return room_in(emergency_) < bytes ? Grant{} : Grant{bump(emergency_, bytes)};
}

void MutatorSpace::give_back_buffer(Thread& thread, Shard& shard) {
  const size_t unused = thread.allocation_limit - thread.allocation_top;
  if (has_last_buffer_of(thread, shard.eden)) {
    store_relaxed(regions[shard.eden].top, regions[shard.eden].top - unused);
  }
  thread.allocation_top = thread.allocation_limit = 0;
  store_relaxed(thread.allocated_bytes, thread.allocated_bytes - unused);
  uint64_t& allocated = shard.allocated_bytes[raw(Placement::kYoung)];
  store_relaxed(allocated, allocated - unused);
}

void MutatorSpace::retire_tlab(Thread& thread) {
  Shard& shard = nearest_shard();
  const MutexLock lock{shard.mutex};
  give_back_buffer(thread, shard);
  fetch_add(retired_buffers_, 1);
}

void MutatorSpace::reset() {
  mirrors_ = kNoRegion;
  start_new_eden(0);
}

void MutatorSpace::start_new_eden(size_t budget) {
  // Each shard leaves a region partly empty, which a small eden cannot afford.
  constexpr size_t kRegionsPerShard = 8;
  const size_t shards = std::clamp<size_t>(budget / kRegionsPerShard, 1, kMaxShards);
  store_relaxed(shard_count_, options().stress_collect ? 1 : static_cast<uint32_t>(shards));
  for (Shard& shard : shards_) shard.eden = kNoRegion;
  emergency_ = kNoRegion;
  allocating_threads_ = std::exchange(retired_buffers_, 0);
  store_relaxed(used_, 0);
  set_budget(budget);
  if (options().stress_collect) stress_bytes_ = draw_stress_bytes();
}

// The interval counts allocations of a typical size. The default interval lengthens as the program
// runs, so that start-up is covered densely and a long run still ends.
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
