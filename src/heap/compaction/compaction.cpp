// Three passes over the marked objects: plan where each goes, update the references, and move. The
// steps of the last two passes are in layout/shapes/sliding.h, where the inspector can take them
// over.
//
// Each worker plans a lane: the regions that it claimed, in address order. Objects slide only
// within their lane, so lanes move independently.
//
// Invariant: no object goes above its old address. An object that moves at all goes down by a word
// or more, and grows by at most a word for its hash, so it never overwrites a later object.
#include "heap/compaction/compaction.h"

#include <vector>

#include "heap/roots/root_table.h"
#include "heap/space/cards.h"
#include "heap/work/workers.h"
#include "layout/metadata/vm_descriptor.h"
#include "layout/shapes/object_move.h"
#include "layout/shapes/sliding.h"
#include "threads/safepoint.h"

namespace bromo::heap {
namespace {

class alignas(64) Lane {
 public:
  // Adds regions that hold nothing, or only objects already planned, to the lane's room.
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

  const std::vector<Extent>& sources() const { return sources_; }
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
    plan_strong_roots();
    publish_record();
    update_roots();
    run_in_parallel(live_.size(), [&](size_t index, uint32_t) { live_[index].resume(heap_); });
    atomic_exchange(record_.stage, CompactionStage::kMoving);
    run_in_parallel(moves_.size(), [&](size_t index, uint32_t) { moves_[index].resume(heap_); });
    atomic_exchange(record_.stage, CompactionStage::kReassigning);
    reassign_regions();
    atomic_exchange(vm_descriptor().heap.compaction, nullptr);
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
      live_.emplace_back(extent);  // An obstacle with no objects.
      return;
    }
    const bool is_live = extent.is_large ? regions.object_starts.contains(Ref::at(start_of(region)))
                                         : regions[region].live_bytes != 0;
    if (!is_live) return regions.free(region);
    cards.clean(region, extent.count());
    live_.emplace_back(extent);
    if (stays(region, extent.is_large)) {
      regions.set_kind(region, extent.old_kind());
    } else {
      regions.set_kind(region, RegionKind::kSliding);
      sliding_.push_back(extent);
    }
  }

  // Free regions are room too. Only pinned regions interrupt the lane.
  void plan_one_lane() {
    Lane& lane = lanes_[0];
    RegionIndex next = kFirstRegion;
    for (const ExtentUpdate& each : live_) {
      const Extent& extent = each.extent();
      lane.add_room(next, extent.first - next);
      if (regions.kind(extent.first) == RegionKind::kSliding) {
        lane.plan(extent, forwarding_);
      } else {
        lane.skip_obstacle();
      }
      next = static_cast<RegionIndex>(extent.first + extent.count());
    }
  }

  static void visit_tables(RootStrength strength, FunctionRef<void(Ref&)> visit) {
    for (RootTable* table = RootTable::first(); table != nullptr; table = table->next()) {
      if (table->strength() == strength) table->visit_all(visit);
    }
  }

  // The inspector could not tell how far an update of the roots has come, so the record lists their
  // new values.
  void plan_strong_roots() {
    const auto plan = [&](Ref& slot) {
      if (const Ref target = heap_.target_of(slot); target != slot)
        roots_.push_back({&slot, target});
    };
    for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
      thread->visit_roots(plan);
    }
    visit_tables(RootStrength::kStrong, plan);
    if (hooks.visit_all_constants != nullptr) hooks.visit_all_constants(plan);
  }

  void update_roots() const {
    for (const RootUpdate& root : roots_) *root.slot = root.value;
    visit_tables(RootStrength::kWeak, [&](Ref& slot) { slot = heap_.target_of(slot); });
  }

  void publish_record() {
    for (const Lane& lane : lanes_) {
      LaneMove& move = moves_.emplace_back();
      move.sources = lane.sources();
      move.results = lane.results();
    }
    record_ = {
        CompactionStage::kUpdating, limit_, forwarding_.bases().data(), roots_, live_, moves_};
    atomic_exchange(vm_descriptor().heap.compaction, &record_);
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
        regions.occupy(result.first, result.old_kind(), result.top);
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
  RegionIndex limit_ = regions.used_limit();
  SlideForwarding forwarding_{limit_, &regions[kFirstRegion]};
  SlidingHeap heap_{regions.kind_table(), &regions[kFirstRegion], regions.object_starts,
                    forwarding_};
  std::vector<ExtentUpdate> live_;  // All that is live, in address order.
  std::vector<Extent> sliding_;
  std::vector<Lane> lanes_;
  std::vector<LaneMove> moves_;
  std::vector<RootUpdate> roots_;
  CompactionRecord record_{};
};

}  // namespace

void compact_heap(Compaction style) { Compactor{style}.run(); }

}  // namespace bromo::heap
