#include "heap/policy/sizing.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "heap/policy/statistics.h"
#include "heap/space/mutator_space.h"
#include "layout/metadata/metadata_limit.h"

namespace bromo::heap {
namespace {

// The smallest eden stays in the last-level cache.
constexpr double kMinEden = regions_for(8 * kMiB);
constexpr double kFirstEden = regions_for(6 * kMiB);
constexpr double kMaxEden = regions_for(4 * kGiB);
// What a hundredth of the time is worth in memory: this much, and a share of the live data.
constexpr double kEdenPerPercent = regions_for(6 * kMiB);
constexpr double kEdenPerPercentAndLive = 1.0 / 32;
// A server's time is dearer than a short command's, so that worth grows while the program runs.
constexpr int64_t kNanosPerWorth = 6 * os::kNanosPerSecond;
constexpr double kMostWorth = 4;
// Work is estimated from effort. A clock would count page faults and the time of other processes,
// which a larger eden does not save.
constexpr int64_t kNanosPerEffort = 25;
constexpr double kDenseSurvival = 0.8;

constexpr double kOldCostGoal = 0.03;
constexpr size_t kMinHeadroom = regions_for(48 * kMiB);
constexpr size_t kMinMetadataGrowth = 64 * kMiB;
constexpr double kMinFullnessGrowth = 1.0 / 16;

// Pacing begins when a collection has used up this share of the room that it was given.
constexpr double kUnpacedShare = 0.5;
constexpr double kMaxPressure = 0.95;

constinit StressTrigger stress_choice{1};

template <typename Part, typename Whole>
double share(Part part, Whole whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

size_t minus(size_t from, size_t amount) { return from - std::min(from, amount); }
size_t initial_size() { return regions_for(options().initial_heap_bytes); }
size_t metadata_bytes() { return used_bytes(Space::kMetadata) + used_bytes(Space::kClasses); }

// Much survives while a program starts, and it may end before a larger eden has paid.
double earned_eden(size_t allocated) {
  return std::max({kFirstEden, share(allocated, 3), share(initial_size(), 3)});
}

double pressure_at(size_t used, size_t room) {
  const double spent = room == 0 ? 1 : share(used, room);
  return std::clamp((spent - kUnpacedShare) / (1 - kUnpacedShare), 0.0, kMaxPressure);
}

}  // namespace

void Sizing::reset() {
  *this = {};
  eden_target_ = earned_eden(0);
  worst_survival_ = 0.5;
  tenuring_age_ = kMaxTenuringAge;
  headroom_ = kMinHeadroom;
  eden_start_nanos_ = old_end_nanos_ = full_end_nanos_ = os::monotonic_nanos();
}

// --- The young generation

bool Sizing::is_dense() const { return survival_rate_ > kDenseSurvival; }

// How much room copying needs for each region of eden, with a margin.
double Sizing::copied_share() const {
  return is_dense() ? 0 : std::min(1.0, 0.05 + 1.25 * worst_survival_);
}

// An evacuation that runs out of room leaves some survivor in nearly every region, and so frees
// next to nothing. The room to copy into therefore comes before the program's.
size_t Sizing::room_beside_copies() const {
  const auto copied =
      static_cast<size_t>(static_cast<double>(mutator_space.used()) * copied_share());
  return minus(regions.free_count(), copied + regions_for(survivor_bytes_) + kEmergencyRegions);
}

// Leaves room to copy into, and for what the program allocates meanwhile. The more is copied, the
// longer that takes.
size_t Sizing::eden_budget() const {
  const size_t room = minus(regions.free_count() + mutator_space.used(),
                            regions_for(survivor_bytes_) + kEmergencyRegions);
  const double affordable = share(room, 1.25 + 2.5 * copied_share());
  return static_cast<size_t>(std::max(1.0, std::min(eden_target_, affordable)));
}

EvacuationPlan Sizing::plan_evacuation(Cause cause) {
  eden_is_representative_ = cause == Cause::kAllocation;
  if (cause == Cause::kIdle) {
    eden_target_ = kMinEden;
    eden_demand_ = survival_rate_ = 0;
  }
  constexpr uint64_t kStressEvacuationsPerStay = 8;
  const bool stays_for_stress = options().stress_concurrent_cycles &&
                                stress_choice.next_random() % kStressEvacuationsPerStay == 0;
  return {.tenuring_age = is_dense() || direct_promotions_ != 0 ? 0 : tenuring_age_,
          .survivor_regions = eden_budget() / 2 + 1,
          .eden_stays = is_dense() || stays_for_stress};
}

size_t Sizing::evacuation_begins(const EvacuationPlan& plan) {
  const int64_t now = os::monotonic_nanos();
  eden_nanos_ = now - std::exchange(eden_start_nanos_, now);
  filled_eden_ = mutator_space.used();
  all_edens_ += filled_eden_;
  return std::min(static_cast<size_t>(eden_target_),
                  minus(room_beside_copies(), regions_for(plan.batch.live_bytes)));
}

void Sizing::evacuation_ended(const EvacuationPlan& plan, const EvacuationOutcome& outcome) {
  const size_t earlier_survivors = survivor_bytes_;
  const size_t earlier_bytes = earlier_survivors + plan.batch.live_bytes;
  survivor_bytes_ = std::accumulate(std::begin(outcome.survivor_bytes),
                                    std::end(outcome.survivor_bytes), size_t{0});
  // A nearly empty eden holds only the newest objects, which have had no time to die.
  if (share(outcome.eden_bytes, kRegionBytes) * 4 > std::min(eden_target_, kMinEden * 2)) {
    const size_t from_eden = std::max(
        outcome.survivor_bytes[1], minus(survivor_bytes_ + outcome.promoted_bytes, earlier_bytes));
    survival_rate_ = share(from_eden, outcome.eden_bytes);
    worst_survival_ = std::max(survival_rate_, 0.75 * worst_survival_ + 0.25 * survival_rate_);
  }
  if (eden_is_representative_ && plan.batch.regions.empty()) {
    young_work_nanos_ = outcome.effort * kNanosPerEffort;
    adapt_eden();
    consider_direct_promotion(plan, share(outcome.promoted_bytes, earlier_survivors));
  }
  choose_tenuring_age(outcome);
  last_promotion_ = regions_for(minus(outcome.promoted_bytes, plan.batch.live_bytes));

  if (!is_cycling_) return;
  const size_t growth = minus(old_size(), size_at_snapshot_);
  growth_during_cycle_ = std::max(growth_during_cycle_, growth);
  const size_t room = std::min(std::max(size_at_snapshot_, 2 * kMinHeadroom),
                               minus(regions.allowance() * 15 / 16, size_at_snapshot_));
  store_relaxed(old_pressure_, pressure_at(growth, room));
}

// What survives hardly depends on eden's size, so the share of time spent evacuating is about
// inversely proportional to that size. The sum of that share and the price of the memory is least
// where the two are equal.
void Sizing::adapt_eden() {
  const double lent_processors = std::max(1.0, options().processor_count / 2.0);
  // A collection's pauses idle every processor that was busy. On two processors, the work covers
  // that.
  constexpr int64_t kPauseNanos = 200'000;
  const auto busy =
      static_cast<int64_t>(std::min(mutator_space.allocating_threads(), options().processor_count));
  const int64_t lost_nanos = young_work_nanos_ + std::max<int64_t>(0, busy - 2) * kPauseNanos;
  const double cost = std::min(lent_processors, share(lost_nanos, eden_nanos_));
  eden_demand_ += 0.4 * (cost * static_cast<double>(filled_eden_) - eden_demand_);
  const double worth = std::clamp(share(os::nanos_since_start(), kNanosPerWorth), 1.0, kMostWorth);
  const double per_percent =
      kEdenPerPercent * worth + static_cast<double>(live_) * kEdenPerPercentAndLive;
  double best = std::sqrt(100 * eden_demand_ * per_percent);
  // If everything survives, a larger eden saves nothing.
  if (is_dense()) best = std::min(best, std::max(eden_target_, 4 * per_percent));

  const double most = std::min(kMaxEden, static_cast<double>(regions.allowance()) * 0.6);
  const double least = std::max(kMinEden, share(initial_size(), 3));
  const double wanted = std::max(least, std::clamp(best, 0.9 * eden_target_, 2 * eden_target_));
  eden_target_ = std::min({most, wanted, earned_eden(all_edens_)});
}

// Copying again and again is worth it only while the survivors are few.
void Sizing::choose_tenuring_age(const EvacuationOutcome& outcome) {
  const size_t affordable = eden_budget() * kRegionBytes / 32;
  size_t total = 0;
  for (tenuring_age_ = 1; tenuring_age_ < kMaxTenuringAge; ++tenuring_age_) {
    total += outcome.survivor_bytes[tenuring_age_];
    if (total > affordable) break;
  }
}

// If the survivors are many, and nearly all survive again, the first copy is wasted. Only making
// that copy again shows when this has changed.
void Sizing::consider_direct_promotion(const EvacuationPlan& plan, double promoted_share) {
  constexpr uint32_t kDirectPromotionsPerTrial = 12;
  if (direct_promotions_ != 0) {
    --direct_promotions_;
  } else if (plan.tenuring_age == 1 && promoted_share > kDenseSurvival) {
    direct_promotions_ = kDirectPromotionsPerTrial;
  }
}

// --- The old generation

// Large young objects count, because it may be dead old objects that hold them.
size_t Sizing::old_size() const {
  return minus(regions.used_count(), mutator_space.used() + regions_for(survivor_bytes_));
}

// A cycle must begin while there is room for eden, for what is promoted until it ends, and to
// evacuate into. But a cycle is of no use before some of what is free has been filled.
size_t Sizing::old_limit() const {
  const size_t all = regions.allowance();
  const size_t next_promotion = std::max(last_promotion_, regions_for(survivor_bytes_));
  const size_t lead = all / 6 + next_promotion + growth_during_cycle_ * 3 / 2;
  const size_t wanted = std::max(live_ + headroom_, initial_size() * 2 / 3);
  return std::min(wanted, std::max(minus(all, lead), live_ + 1 + minus(all, live_) / 4));
}

// Data may die without the old generation growing. That matters once eden is short of room.
bool Sizing::old_cycle_is_due() const {
  constexpr int64_t kTimePerCrampedWork = 20;
  const bool is_cramped = static_cast<double>(eden_budget()) * 4 < eden_target_ &&
                          os::monotonic_nanos() - old_end_nanos_ >
                              kTimePerCrampedWork * (old_end_nanos_ - old_start_nanos_);
  return !is_cycling_ && (old_size() > old_limit() || is_cramped);
}

SoftPolicy Sizing::soft_policy() const {
  return SoftPolicy::least_recently_used(minus(regions.allowance(), live_) * kRegionBytes);
}

void Sizing::old_cycle_begins() {
  old_start_nanos_ = os::monotonic_nanos();
  size_at_snapshot_ = old_size();
  growth_during_cycle_ = growth_during_cycle_ * 3 / 4;
  is_cycling_ = true;
}

// The next cycle costs about as much, and comes later in proportion to the headroom.
void Sizing::old_cycle_ended(int64_t work_nanos) {
  const int64_t now = os::monotonic_nanos();
  const double cost = share(work_nanos, now - std::exchange(old_end_nanos_, now));
  const auto wanted = static_cast<size_t>(static_cast<double>(minus(size_at_snapshot_, live_)) *
                                          cost / kOldCostGoal);
  store_relaxed(live_, old_size());
  headroom_ = std::max(kMinHeadroom, std::clamp(wanted, live_ / 2, live_));
  is_cycling_ = false;
  store_relaxed(old_pressure_, 0);
  store_relaxed(old_work_nanos_, work_nanos);
  store_relaxed(metadata_bytes_, metadata_bytes());
  store_relaxed(metadata_fullness_, metadata_fullness());
}

void Sizing::full_collection_ended() {
  const int64_t now = os::monotonic_nanos();
  const int64_t delay_nanos = total_delay_nanos();
  const bool took_all_time = share(delay_nanos - std::exchange(delay_nanos_at_full_, delay_nanos),
                                   now - std::exchange(full_end_nanos_, now)) > 0.9;
  survivor_bytes_ = last_promotion_ = 0;
  eden_start_nanos_ = now;
  old_cycle_ended(now - old_start_nanos_);
  const bool is_futile =
      took_all_time && regions.free_count() <= kEmergencyRegions + regions.allowance() / 50;
  futile_collections_ = is_futile ? futile_collections_ + 1 : 0;
}

// --- For any thread

double Sizing::pressure(bool is_evacuating) const {
  const double old = load_relaxed(old_pressure_);
  return is_evacuating ? std::max(old, pressure_at(mutator_space.used(), mutator_space.budget()))
                       : old;
}

bool Sizing::is_nearly_full() const {
  return load_relaxed(live_) + kEmergencyRegions >= regions.allowance() * 9 / 10;
}

// A cycle is also due half way to the metadata limit, so that it can end before a class has to wait
// for it.
double Sizing::metadata_growth() const {
  const size_t before = load_relaxed(metadata_bytes_);
  const double fullness = load_relaxed(metadata_fullness_);
  return std::max(
      share(minus(metadata_bytes(), before), std::max(kMinMetadataGrowth, before / 2)),
      share(metadata_fullness() - fullness, std::max(kMinFullnessGrowth, (1 - fullness) / 2)));
}

}  // namespace bromo::heap
