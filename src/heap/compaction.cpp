// Three passes over the marked objects: plan where each goes, update the references, and move.
//
// Each worker plans a lane: the regions that it claimed, in address order. Objects slide only
// within their lane, so lanes move independently.
//
// Invariant: no object goes above its old address. One that moves at all goes down by a word or
// more, and grows by at most a word for its hash, so it never overwrites a later one.
#include "heap/compaction.h"

#include <vector>

#include "heap/cards.h"
#include "heap/forwarding.h"
#include "heap/object_slots.h"
#include "heap/root_table.h"
#include "heap/workers.h"
#include "threads/safepoint.h"

namespace bromo::heap {
namespace {

// A run of regions, and where its objects end.
struct Extent {
  RegionIndex first;
  Address top;
  bool is_large;

  size_t count() const { return is_large ? regions_for(top - start_of(first)) : 1; }
};

class alignas(64) Lane {
 public:
  // Adds regions that hold nothing, or only what has been planned, as room.
  void add_room(RegionIndex first, size_t count) {
    for (size_t i = 0; i < count; ++i) room_.push_back(static_cast<RegionIndex>(first + i));
  }

  // Gives up the room so far, so that what comes next is contiguous.
  void skip_obstacle() { next_room_ = room_.size(); }

  void plan(const Extent& source, SlideForwarding& forwarding) {
    sources_.push_back(source);
    add_room(source.first, source.count());
    if (source.is_large) return plan_large(source, forwarding);
    regions.object_starts.for_each(start_of(source.first), source.top,
                                   [&](Ref object) { forwarding.record(object, place(object)); });
    if (limit_ != 0) results_[open_result_].top = top_;
  }

  void move(const SlideForwarding& forwarding) const {
    for (const Extent& source : sources_) {
      const Address start = start_of(source.first);
      regions.object_starts.take_each(start, source.is_large ? start + 1 : source.top,
                                      [&](Ref object) { slide(object, forwarding); });
    }
  }

  const std::vector<Extent>& results() const { return results_; }

 private:
  void plan_large(const Extent& source, SlideForwarding& forwarding) {
    const RegionIndex first = room_[next_room_];
    next_room_ += source.count();
    results_.push_back({first, start_of(first) + (source.top - start_of(source.first)), true});
    forwarding.record(Ref::at(start_of(source.first)), Ref::at(start_of(first)));
  }

  Ref place(Ref object) {
    const Header header = object.header();
    const size_t end = payload_end(object, Class::from_id(header.class_id()));
    const auto size_at_top = [&] {
      return top_ == object.address() ? object_size(end, header.hash_state() == HashState::kStored)
                                      : size_after_move(header, end);
    };
    if (size_at_top() > limit_ - top_) [[unlikely]]
      open_next_region();
    const Ref target = Ref::at(top_);
    top_ += size_at_top();
    return target;
  }

  void open_next_region() {
    const RegionIndex region = room_[next_room_++];
    if (limit_ != 0) {
      results_[open_result_].top = top_;
      regions[results_[open_result_].first].next_destination = region;
    }
    top_ = start_of(region);
    limit_ = start_of(region + 1);
    open_result_ = results_.size();
    results_.push_back({region, top_, false});
  }

  static void slide(Ref object, const SlideForwarding& forwarding) {
    const Ref target = forwarding.target_of(object);
    Header header = object.header();
    if (target != object) {
      const size_t end = payload_end(object, Class::from_id(header.class_id()));
      header = move_object(object, target, header, end);
    }
    target.header() = header.with_collector_bits(0);
    regions.object_starts.add(target);
  }

  std::vector<Extent> sources_;
  std::vector<Extent> results_;
  std::vector<RegionIndex> room_;
  size_t next_room_ = 0;
  size_t open_result_ = 0;
  Address top_ = 0;
  Address limit_ = 0;
};

class Compactor {
 public:
  explicit Compactor(Compaction style) : style_{style}, lanes_(worker_count()) {}

  void run() {
    regions.for_each_used([&](RegionIndex region) { classify(region); });
    if (style_ == Compaction::kPacked) {
      plan_one_lane();
    } else {
      run_in_parallel(sliding_.size(), [&](size_t index, uint32_t worker) {
        lanes_[worker].plan(sliding_[index], forwarding_);
      });
    }
    if (sliding_.empty()) return;
    update_roots();
    run_in_parallel(live_.size(), [&](size_t index, uint32_t) { update(live_[index]); });
    run_in_parallel(lanes_.size(),
                    [&](size_t index, uint32_t) { lanes_[index].move(forwarding_); });
    reassign_regions();
  }

 private:
  bool stays(RegionIndex region, bool is_large) const {
    if (regions[region].pin_count != 0) return true;
    if (style_ == Compaction::kPacked) return false;
    const size_t tolerated = kRegionBytes / (style_ == Compaction::kQuick ? 16 : 256);
    return is_large || regions[region].live_bytes + tolerated >= kRegionBytes;
  }

  void classify(RegionIndex region) {
    const Extent extent{region, regions[region].top, is_large(regions.kind(region))};
    if (regions.kind(region) == RegionKind::kReserved) {
      live_.push_back(extent);  // An obstacle with no objects.
      return;
    }
    const bool is_live = extent.is_large ? regions.object_starts.contains(Ref::at(start_of(region)))
                                         : regions[region].live_bytes != 0;
    if (!is_live) return regions.free(region);
    cards.clean(region, extent.count());
    live_.push_back(extent);
    if (stays(region, extent.is_large)) {
      regions.set_kind(region, extent.is_large ? RegionKind::kOldLarge : RegionKind::kOld);
    } else {
      regions.set_kind(region, RegionKind::kSliding);
      sliding_.push_back(extent);
    }
  }

  // Free regions are room too. Only pinned regions interrupt the lane.
  void plan_one_lane() {
    Lane& lane = lanes_[0];
    RegionIndex next = kFirstRegion;
    for (const Extent& extent : live_) {
      lane.add_room(next, extent.first - next);
      if (regions.kind(extent.first) == RegionKind::kSliding) {
        lane.plan(extent, forwarding_);
      } else {
        lane.skip_obstacle();
      }
      next = static_cast<RegionIndex>(extent.first + extent.count());
    }
  }

  void update(Ref& slot) const {
    if (regions.kind_of(slot) == RegionKind::kSliding) slot = forwarding_.target_of(slot);
  }

  void update(const Extent& extent) const {
    const Address start = start_of(extent.first);
    regions.object_starts.for_each(
        start, extent.is_large ? start + 1 : extent.top, [&](Ref object) {
          const Class& type = class_of(object);
          for_each_run(object, type, [&](std::span<Ref> slots) __attribute__((always_inline)) {
            for (Ref& slot : slots) update(slot);
          });
          if (type.kind == ClassKind::kMirror) update(class_from_mirror(object).mirror);
        });
  }

  // Updating a slot twice would be wrong, so each root must be visited exactly once.
  void update_roots() const {
    const auto visit = [&](Ref& slot) { update(slot); };
    for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
      thread->visit_roots(visit);
    }
    for (RootTable* table = RootTable::first(); table != nullptr; table = table->next()) {
      table->visit_all(visit);
    }
    if (hooks.visit_all_constants != nullptr) hooks.visit_all_constants(visit);
  }

  void reassign_regions() const {
    // An object that did not move may still take its hash from its region's salt.
    std::vector<uint32_t> salts;
    for (const Lane& lane : lanes_) {
      for (const Extent& result : lane.results()) salts.push_back(regions[result.first].salt);
    }
    for (const Extent& source : sliding_) regions.release(source.first, source.count());
    const uint32_t* salt = salts.data();
    for (const Lane& lane : lanes_) {
      for (const Extent& result : lane.results()) {
        regions.occupy(result.first, result.is_large ? RegionKind::kOldLarge : RegionKind::kOld,
                       result.top);
        regions[result.first].salt = *salt++;
      }
    }
    for (const Extent& source : sliding_) poison_vacated(source);
  }

  static void poison_vacated(const Extent& source) {
    for (RegionIndex region = source.first; start_of(region) < source.top; ++region) {
      const Address end = std::min(start_of(region + 1), source.top);
      const RegionKind kind = regions.kind(region);
      if (kind == RegionKind::kFree) poison(start_of(region), end);
      if (kind == RegionKind::kOld && regions[region].top < end) poison(regions[region].top, end);
    }
  }

  Compaction style_;
  SlideForwarding forwarding_{regions.used_limit()};
  std::vector<Extent> live_;  // All that is live, in address order.
  std::vector<Extent> sliding_;
  std::vector<Lane> lanes_;
};

}  // namespace

void compact_heap(Compaction style) { Compactor{style}.run(); }

}  // namespace bromo::heap
