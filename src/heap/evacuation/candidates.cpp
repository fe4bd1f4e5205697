#include "heap/evacuation/candidates.h"

#include "heap/space/cards.h"

namespace bromo::heap {
namespace {

constexpr size_t kMaxBatches = 8;
// A batch holds up the next young collection, so it is no larger than it has to be.
constexpr size_t kUsualBatchBytes = 32 * kMiB;
constexpr size_t kStripeBytes = 64 * kKiB;

size_t live_bytes_of(RegionIndex region) { return regions[region].live_bytes; }
size_t used_bytes_of(RegionIndex region) { return kRegionBytes - regions[region].trimmed_bytes; }

}  // namespace

bool Candidates::choose(double most_live, size_t least_garbage) {
  std::erase_if(offered_, [&](RegionIndex region) {
    return static_cast<double>(live_bytes_of(region)) >
           most_live * static_cast<double>(used_bytes_of(region));
  });
  size_t garbage = 0;
  for (const RegionIndex region : offered_)
    garbage += used_bytes_of(region) - live_bytes_of(region);
  if (garbage >= least_garbage) form_batches();
  offered_ = {};
  if (waiting_.empty()) return false;

  cards.open_batches();
  strong_roots_ = RootGroups::all(RootStrength::kStrong);
  weak_roots_ = RootGroups::all(RootStrength::kWeak);
  needs_constants_ = hooks.find_movable_constants != nullptr;
  next_stripe_ = heap_start();
  stripe_limit_ = start_of(regions.used_limit());
  return true;
}

// The emptiest regions come first, which makes the most room for the rest.
void Candidates::form_batches() {
  std::ranges::sort(offered_, {}, live_bytes_of);
  size_t total = 0;
  for (const RegionIndex region : offered_) total += live_bytes_of(region);
  const size_t batch_bytes = std::max(kUsualBatchBytes, total / kMaxBatches + 1);

  size_t bytes_before = 0;
  for (const RegionIndex region : offered_) {
    regions[region].batch_bit = static_cast<uint8_t>(1U << (bytes_before / batch_bytes));
    regions.set_kind(region, RegionKind::kCandidate);
    bytes_before += live_bytes_of(region);
  }
  waiting_.assign(offered_.rbegin(), offered_.rend());
}

// The rest of the batch keeps its bit, and the cards that lead to it stay remembered.
Batch Candidates::take_batch(size_t most_live_bytes) {
  Batch batch;
  const uint8_t bit = regions[waiting_.back()].batch_bit;
  while (!waiting_.empty() && regions[waiting_.back()].batch_bit == bit &&
         batch.live_bytes + live_bytes_of(waiting_.back()) <= most_live_bytes) {
    batch.bit = bit;
    batch.live_bytes += live_bytes_of(waiting_.back());
    batch.regions.push_back(waiting_.back());
    waiting_.pop_back();
  }
  return batch;
}

void Candidates::abandon() {
  for (const RegionIndex region : std::exchange(waiting_, {})) {
    regions.set_kind(region, RegionKind::kOld);
  }
  strong_roots_ = weak_roots_ = {};
  cards.close_batches();
}

// A root table remembers a group by itself when it has been visited.
bool Candidates::remember_next() {
  if (load_relaxed(needs_constants_) && atomic_exchange(needs_constants_, false)) {
    hooks.find_movable_constants([](Ref object) { return is_movable(object); });
    return true;
  }
  if (load_relaxed(next_stripe_) >= stripe_limit_) {
    const auto pass_by = [](Ref& /*slot*/) {};
    return strong_roots_.visit_next(pass_by) || weak_roots_.visit_next(pass_by);
  }
  const Address start = fetch_add(next_stripe_, kStripeBytes);
  if (start >= stripe_limit_ || !holds_old_objects(region_of(start))) return true;
  for_each_run_in(start, start + kStripeBytes, [](std::span<Ref> slots) {
    for (const Ref& slot : slots) {
      const Ref object = load_relaxed(slot);
      if (regions.kind_of(object) == RegionKind::kCandidate) cards.remember(slot, object);
    }
  });
  return true;
}

Progress Candidates::remember_references(const TimeSlice& slice) {
  do {
    if (!remember_next()) return Progress::kNeedsPause;
  } while (!slice.is_over());
  return Progress::kMade;
}

}  // namespace bromo::heap
