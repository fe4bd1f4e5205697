// The memory that the program allocates from between two collections.
#pragma once

#include "base/stress.h"
#include "heap/regions.h"
#include "threads/thread.h"

namespace bromo::heap {

enum class Placement : uint8_t { kYoung, kOld };

// Memory for one object, not yet zeroed. A new buffer for the thread may follow it.
struct Grant {
  Address start = 0;
  size_t buffer_bytes = 0;

  explicit operator bool() const { return start != 0; }
};

class MutatorSpace : Immovable {
 public:
  constexpr MutatorSpace() = default;

  // Nothing when a collection is due. The thread must pass the grant to `prepare` before its next
  // safepoint.
  Grant reserve(Thread& thread, size_t bytes, Placement placement);
  static void prepare(Thread& thread, const Grant& grant, size_t bytes);

  void retire_buffer(Thread& thread);

  // After a collection. A full one has also moved the region for old objects.
  void restart(size_t budget, bool keeps_old_region);

  // In regions.
  size_t used() const { return load_relaxed(used_); }
  size_t remaining() const { return budget_ - std::min(budget_, used()); }
  bool stress_is_due() const { return options().stress_collect && stress_bytes_ == 0; }

  // Since the VM started.
  uint64_t allocated_bytes(Placement placement) const {
    return load_relaxed(allocated_bytes_[raw(placement)]);
  }

 private:
  Grant reserve_within_budget(Thread& thread, size_t bytes, Placement placement);
  Grant reserve_large(size_t bytes, Placement placement);
  Grant reserve_young(Thread& thread, size_t bytes);
  Grant reserve_old(size_t bytes);
  Grant reserve_for_emergency(size_t bytes);
  RegionIndex take_regions(RegionKind kind, size_t count);
  void give_back_buffer(Thread& thread);
  size_t draw_stress_bytes();

  Mutex mutex_;
  RegionIndex eden_ = kNoRegion;
  RegionIndex old_ = kNoRegion;
  RegionIndex emergency_ = kNoRegion;
  size_t used_ = 0;
  size_t budget_ = 0;
  uint64_t allocated_bytes_[2]{};

  // Under StressCollect, how much may be allocated before the next collection. Buffers are cut to
  // fit, which is how it reaches inline allocation.
  size_t stress_bytes_ = 0;
  size_t stress_rounds_ = 0;
  StressTrigger stress_{1};
};

extern MutatorSpace mutator_space;

}  // namespace bromo::heap
