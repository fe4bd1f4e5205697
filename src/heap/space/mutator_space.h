// The memory that the program allocates from between two collections.
#pragma once

#include "base/options/stress.h"
#include "heap/space/regions.h"
#include "threads/thread.h"

namespace bromo::heap {

// Kept free, so that an OutOfMemoryError can have a stack trace.
inline constexpr size_t kEmergencyRegions = 1;

enum class Placement : uint8_t { kYoung, kOld };

// Memory for one object, not yet zeroed. A new buffer for the thread may follow it.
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

  // If the request will need a new region, touches that one's memory while no pause has to wait for
  // the thread. It may reach a safepoint.
  void warm_next_region(Thread& thread, size_t bytes);
  // Nothing when a collection is due. The thread must pass the grant to `prepare` before its next
  // safepoint. That may itself reach one, but only for a large object.
  Grant reserve(Thread& thread, size_t bytes, Placement placement);
  static void prepare(Thread& thread, const Grant& grant, size_t bytes, Placement placement);
  // Shows the collector a new old object, once it can be scanned. Only mirrors start old.
  static void enrol_mirror(Ref mirror);
  // Whether a request that has just failed would have had the memory.
  bool lacks_only_budget(size_t bytes) const;

  static size_t next_buffer_bytes(const Thread& thread);
  void retire_buffer(Thread& thread);

  // The world is stopped for these three. A new eden needs the buffers retired.
  void reset();
  void start_new_eden(size_t budget);
  void close_mirror_region();
  // Further mirrors go into the rest of this old region. The caller has the lock, or is alone.
  void open_mirror_region(RegionIndex region);

  // In regions.
  void set_budget(size_t budget) { store_relaxed(budget_, budget); }
  size_t budget() const { return load_relaxed(budget_); }
  size_t used() const { return load_relaxed(used_); }
  size_t remaining() const { return std::max(budget(), used()) - used(); }
  // How many held a buffer when the last eden ended, or had ended before.
  uint32_t allocating_threads() const { return allocating_threads_; }
  bool stress_is_due() const { return options().stress_collect && stress_bytes_ == 0; }

  // Since the VM started.
  uint64_t allocated_bytes(Placement placement) const;

 private:
  // On many processors one lock would bound how fast buffers are handed out, so each few threads
  // share an eden region and a lock. It is taken before `mutex_`.
  struct alignas(64) Shard {
    Mutex mutex;
    RegionIndex eden = kNoRegion;
    uint64_t allocated_bytes[2]{};  // By Placement.
  };
  static constexpr uint32_t kMaxShards = 16;

  Shard& shard_of(const Thread& thread) {
    return shards_[static_cast<uint32_t>(thread.os_id) % load_relaxed(shard_count_)];
  }
  Grant reserve_within_budget(Thread& thread, Shard& shard, size_t bytes, Placement placement);
  Grant reserve_large(size_t bytes);
  Grant reserve_young(Thread& thread, Shard& shard, size_t bytes);
  Grant reserve_old(size_t bytes);
  Grant reserve_for_emergency(size_t bytes);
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

  // Under StressCollect, how much may be allocated before the next collection. Buffers are cut to
  // fit, which is how it reaches inline allocation. There is then one shard, whose lock guards
  // these.
  size_t stress_bytes_ = 0;
  size_t stress_rounds_ = 0;
  StressTrigger stress_{1};
};

extern MutatorSpace mutator_space;

}  // namespace bromo::heap
