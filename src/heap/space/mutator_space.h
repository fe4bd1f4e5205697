// The memory that the program allocates from between two collections.
#pragma once

#include "base/options/stress.h"
#include "heap/space/regions.h"
#include "threads/thread.h"

namespace bromo::heap {

// Regions that are kept free, so that an OutOfMemoryError can have a stack trace.
inline constexpr size_t kEmergencyRegions = 1;

enum class Placement : uint8_t { kYoung, kOld };

// Memory for one object, not yet zeroed. A new TLAB for the thread may follow the object.
struct Grant {
  Address start = 0;
  size_t buffer_bytes = 0;

  explicit operator bool() const { return start != 0; }
};

class MutatorSpace : Immovable {
 public:
  // A buffer is zeroed as a whole, and must still be in the nearest cache when it is used.
  static constexpr size_t kMinBufferBytes = kKiB;
  static constexpr size_t kMaxBufferBytes = 32 * kKiB;
  // A buffer with more room than this is kept when an object does not fit in it.
  static constexpr size_t kMaxWastedBytes = kKiB;

  constexpr MutatorSpace() = default;

  // If the request will need a new region, pre-touches that region's memory while no pause has to
  // wait for the thread. May reach a safepoint.
  void pretouch_next_region(Thread& thread, size_t bytes);
  // Returns an empty grant when a collection is due. The thread must pass the grant to `prepare`
  // before its next safepoint. `prepare` may itself reach a safepoint, but only for a large object.
  Grant reserve(Thread& thread, size_t bytes, Placement placement);
  // The last resort, after a full collection and in its pause: a TLAB of what the heap has left
  // beyond the needs of an OutOfMemoryError.
  Grant reserve_remainder(Thread& thread, size_t bytes);
  static void prepare(Thread& thread, const Grant& grant, size_t bytes, Placement placement);
  // Makes a new mirror known to the collector, once it can be scanned. Only mirrors are allocated
  // old.
  static void register_mirror(Ref mirror);
  // Whether a request that has just failed lacked only eden budget, not free memory.
  bool lacks_only_budget(size_t bytes) const;

  static size_t next_tlab_bytes(const Thread& thread);
  void retire_tlab(Thread& thread);

  // The world is stopped for the next three functions. A new eden needs all TLABs retired.
  void reset();
  void start_new_eden(size_t budget);
  void close_mirror_region();
  // Further mirrors go into the rest of this old region. The caller has the lock, or is alone.
  void open_mirror_region(RegionIndex region);

  // The budget and its use are counted in regions.
  void set_budget(size_t budget) { store_relaxed(budget_, budget); }
  size_t budget() const { return load_relaxed(budget_); }
  size_t used() const { return load_relaxed(used_); }
  size_t remaining() const { return std::max(budget(), used()) - used(); }
  // How many threads held a TLAB when the last eden ended, or had exited before that.
  uint32_t allocating_threads() const { return allocating_threads_; }
  bool stress_is_due() const { return options().stress_collect && stress_bytes_ == 0; }

  // The total since the VM started.
  uint64_t allocated_bytes(Placement placement) const;

 private:
  // Each processor has an eden region and a lock. One lock would bound how fast TLABs are handed
  // out. And allocation prefetches the TLAB that follows, which must not be in use on another
  // processor. A shard's lock is taken before `mutex_`.
  struct alignas(64) Shard {
    Mutex mutex;
    RegionIndex eden = kNoRegion;
    uint64_t allocated_bytes[2]{};  // Indexed by Placement.
  };
  static constexpr uint32_t kMaxShards = 64;

  Shard& nearest_shard();
  Grant reserve_within_budget(Thread& thread, Shard& shard, size_t bytes, Placement placement);
  Grant reserve_large(size_t bytes);
  Grant reserve_young(Thread& thread, Shard& shard, size_t bytes);
  Grant reserve_old(size_t bytes);
  Grant reserve_for_emergency(size_t bytes);
  void count(Thread& thread, Shard& shard, size_t bytes, Placement placement);
  RegionIndex take_region(RegionKind kind);
  static void give_back_buffer(Thread& thread, Shard& shard);
  size_t draw_stress_bytes();

  Shard shards_[kMaxShards];
  uint32_t shard_count_ = 1;
  Mutex mutex_;
  RegionIndex mirrors_ = kNoRegion;  // Pinned, so that no old cycle takes it for empty.
  RegionIndex emergency_ = kNoRegion;
  size_t used_ = 0;
  size_t budget_ = 0;
  uint32_t retired_buffers_ = 0;
  uint32_t allocating_threads_ = 0;

  // Under StressCollect, how much may be allocated before the next collection. TLABs are cut to
  // fit, which is how the stress reaches inline allocation. There is then one shard, whose lock
  // guards these fields.
  size_t stress_bytes_ = 0;
  size_t stress_rounds_ = 0;
  StressTrigger stress_{1};
};

extern MutatorSpace mutator_space;

}  // namespace bromo::heap
