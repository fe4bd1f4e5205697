#include "heapwalk/objects/finished_compaction.h"

#include <algorithm>

#include "base/format.h"

namespace bromo::heapwalk {
namespace {

constexpr size_t kBitmapWordsPerRegion = HeapBitmap::bytes_for(kRegionBytes) / sizeof(uint64_t);

const char* activity_of(CompactionStage stage) {
  if (stage == CompactionStage::kUpdating) return "updating references";
  return stage == CompactionStage::kMoving ? "moving objects" : "reassigning regions";
}

// `bytes` and `news` stand for the memory at `from` and at `place`.
void overlay(Address from, std::span<std::byte> bytes, const void* place,
             std::span<const std::byte> news) {
  const Address start = std::max(from, address_of(place));
  const Address end = std::min(from + bytes.size(), address_of(place) + news.size());
  if (start < end) std::memcpy(&bytes[start - from], &news[start - address_of(place)], end - start);
}

}  // namespace

// For every address that a reference can name, so that no damage leads outside them.
struct FinishedCompaction::Tables {
  RegionKind kinds[kRegionLimit];
  Region regions[kRegionLimit];
  uint64_t starts[kRegionLimit * kBitmapWordsPerRegion];

  HeapBitmap bitmap() const { return {address_of(starts), window_base}; }
};

FinishedCompaction::FinishedCompaction(Memory& memory, const HeapRecord& heap, Caveats& caveats)
    : memory_{memory}, heap_{heap}, tables_{*at_address<Tables>(os::map_memory(sizeof(Tables)))} {
  if (!read_record()) {
    region_count_ = 0;
    roots_.clear();
    caveats.emplace_back(
        "The collector was compacting the heap, and its record of that is missing, so references "
        "may lead to the wrong objects.");
    return;
  }
  caveats.push_back(
      format("The collector was {} to compact the heap. Addresses are as it would have left them.",
             activity_of(record_.stage)));
  fetch_heap();
  if (!update_and_move()) caveats.emplace_back("Some of the objects that it was moving are lost.");
  reassign_regions();
}

FinishedCompaction::~FinishedCompaction() {
  os::unmap_memory(address_of(&tables_), sizeof(Tables));
}

bool FinishedCompaction::read_record() {
  if (!memory_.read(address_of(heap_.compaction), &record_, sizeof record_)) return false;
  if (record_.limit < kFirstRegion || record_.limit > regions_for(heap_limit(reference_scale())))
    return false;
  region_count_ = record_.limit - kFirstRegion;
  forwarding_.emplace(record_.limit, &tables_.regions[kFirstRegion]);
  const auto read = [&]<typename T>(const T* from, T* to, size_t count) {
    return memory_.read(address_of(from), to, count * sizeof(T));
  };
  return read(heap_.kinds, &tables_.kinds[kFirstRegion], region_count_) &&
         read(heap_.regions, &tables_.regions[kFirstRegion], region_count_) &&
         read(heap_.object_starts, &tables_.starts[kFirstRegion * kBitmapWordsPerRegion],
              region_count_ * kBitmapWordsPerRegion) &&
         read(record_.bases, forwarding_->bases().data(), forwarding_->bases().size()) &&
         memory_.read_array(record_.roots.data(), record_.roots.size(), roots_) &&
         memory_.read_array(record_.updates.data(), record_.updates.size(), updates_) &&
         std::ranges::all_of(updates_, [&](auto& each) { return is_in_heap(each.extent()); }) &&
         read_lanes();
}

bool FinishedCompaction::read_lanes() {
  const auto read_extents = [&](std::span<const Extent> from, std::vector<Extent>& to) {
    return memory_.read_array(from.data(), from.size(), to) &&
           std::ranges::all_of(to, [&](const Extent& each) { return is_in_heap(each); });
  };
  std::vector<LaneMove> moves;
  return memory_.read_array(record_.lanes.data(), record_.lanes.size(), moves) &&
         std::ranges::all_of(moves, [&](const LaneMove& move) {
           Lane& lane = lanes_.emplace_back(move);
           return read_extents(move.sources, lane.sources) &&
                  read_extents(move.results, lane.results);
         });
}

bool FinishedCompaction::is_in_heap(const Extent& extent) const {
  return extent.first >= kFirstRegion && extent.first < record_.limit &&
         extent.top >= start_of(extent.first) && extent.top <= start_of(record_.limit);
}

// Objects may go to regions that are free now.
void FinishedCompaction::fetch_heap() {
  std::vector<bool> is_result(record_.limit);
  for (const Lane& lane : lanes_) {
    for (const Extent& result : lane.results) {
      std::fill_n(is_result.begin() + result.first, result.count(), true);
    }
  }
  for (RegionIndex region = kFirstRegion; region < record_.limit; ++region) {
    memory_.note_progress("Reading the heap", region - kFirstRegion, region_count_);
    const bool is_needed = tables_.kinds[region] != RegionKind::kFree || is_result[region];
    if (is_needed && !memory_.fetch(region)) {
      tables_.bitmap().clear(start_of(region), start_of(region + 1));
    }
  }
}

bool FinishedCompaction::update_and_move() {
  const SlidingHeap heap{tables_.kinds, &tables_.regions[kFirstRegion], tables_.bitmap(),
                         *forwarding_};
  bool is_whole = true;
  memory_.note_progress("Finishing the compaction", 0, 0);
  std::ranges::sort(roots_, {}, &RootUpdate::slot);
  if (record_.stage == CompactionStage::kUpdating) {
    // The constants of code lie with the metadata, where nothing is read through `amend`.
    is_whole &= memory_.attempt([&] {
      for (const RootUpdate& root : roots_) {
        if (address_of(root.slot) - window_base < kHeapOffset) *root.slot = root.value;
      }
    });
    for (ExtentUpdate& update : updates_) is_whole &= memory_.attempt([&] { update.resume(heap); });
  }
  if (record_.stage == CompactionStage::kReassigning) return true;
  for (Lane& lane : lanes_) {
    lane.move.sources = lane.sources;
    is_whole &= memory_.attempt([&] { lane.move.resume(heap); });
  }
  return is_whole;
}

void FinishedCompaction::reassign_regions() {
  for (const Lane& lane : lanes_) {
    for (const Extent& source : lane.sources) {
      std::fill_n(&tables_.kinds[source.first], source.count(), RegionKind::kFree);
    }
  }
  for (const Lane& lane : lanes_) {
    for (const Extent& result : lane.results) {
      for (RegionIndex region = result.first; region < result.first + result.count(); ++region) {
        tables_.kinds[region] = region == result.first ? result.old_kind() : RegionKind::kLargeTail;
        tables_.regions[region].first = result.first;
      }
      tables_.regions[result.first].top = result.top;
    }
  }
}

void FinishedCompaction::amend(Address from, std::span<std::byte> bytes) const {
  const auto overlay_table = [&]<typename T>(const T* place, const T* table, size_t per_region) {
    const std::span used{table + kFirstRegion * per_region, region_count_ * per_region};
    overlay(from, bytes, place, std::as_bytes(used));
  };
  overlay_table(heap_.kinds, +tables_.kinds, 1);
  overlay_table(heap_.regions, +tables_.regions, 1);
  overlay_table(heap_.object_starts, +tables_.starts, kBitmapWordsPerRegion);

  const auto slot_address = [](const RootUpdate& root) { return address_of(root.slot); };
  for (auto root = std::ranges::lower_bound(roots_, from, {}, slot_address);
       root != roots_.end() && slot_address(*root) - from < bytes.size(); ++root) {
    overlay(from, bytes, root->slot, std::as_bytes(std::span{&root->value, 1}));
  }
}

}  // namespace bromo::heapwalk
