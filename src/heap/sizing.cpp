#include "heap/sizing.h"

#include <algorithm>
#include <numeric>

#include "layout/region.h"

namespace bromo::heap {
namespace {

// The smallest eden stays in the last-level cache; it grows only while collections are costly.
constexpr double kMinEden = regions_for(8 * kMiB);
constexpr double kFirstEden = regions_for(16 * kMiB);
constexpr double kMaxEden = regions_for(4 * kGiB);
constexpr double kYoungCostGoal = 0.02;
constexpr double kFullCostGoal = 0.03;

constexpr uint32_t kMaxTenuringAge = 6;
constexpr size_t kMinHeadroom = regions_for(64 * kMiB);

double share(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace

Sizing::Sizing(size_t capacity, size_t initial, int64_t now)
    : capacity_{capacity},
      initial_{initial},
      eden_target_{std::max(kFirstEden, static_cast<double>(initial) / 3)},
      young_cost_{kYoungCostGoal},
      survival_rate_{0.5},
      tenuring_age_{kMaxTenuringAge},
      last_end_nanos_{now},
      last_full_end_nanos_{now} {
  set_old_limit(kMinHeadroom);
  set_eden_budget(0);
}

YoungPlan Sizing::young_plan() const {
  return {.tenuring_age = tenuring_age_, .survivor_regions = eden_budget_ / 2 + 1};
}

void Sizing::after_young(const Pause& pause, size_t eden_used, const YoungOutcome& outcome) {
  const size_t survivor_bytes = std::accumulate(std::begin(outcome.survivor_bytes),
                                                std::end(outcome.survivor_bytes), size_t{0});
  const double rate = share(static_cast<double>(survivor_bytes + outcome.promoted_bytes),
                            static_cast<double>(eden_used * kRegionBytes));
  survival_rate_ = std::min(1.0, std::max(rate, 0.75 * survival_rate_ + 0.25 * rate));
  adapt_eden(pause);
  set_eden_budget(pause.used_after);
  choose_tenuring_age(outcome);
  needs_full_ = pause.used_after > old_limit_ + regions_for(survivor_bytes) ||
                (outcome.ran_out_of_space && pause.used_after > (live_ + old_limit_) / 2);
  last_end_nanos_ = pause.end_nanos;
}

// What survives hardly depends on eden's size, so the cost is about inverse to it.
void Sizing::adapt_eden(const Pause& pause) {
  const double cost = share(static_cast<double>(pause.end_nanos - pause.start_nanos),
                            static_cast<double>(pause.end_nanos - last_end_nanos_));
  young_cost_ = 0.6 * young_cost_ + 0.4 * cost;
  // Only when both agree: one pause may be an accident, and the average may be out of date.
  if (std::min(cost, young_cost_) > kYoungCostGoal) {
    eden_target_ *= std::min(2.0, 0.75 + 0.25 * std::min(cost, young_cost_) / kYoungCostGoal);
  } else if (std::max(cost, young_cost_) < kYoungCostGoal / 2) {
    eden_target_ *= 0.9;
  }
  const double most = std::min(kMaxEden, static_cast<double>(capacity_) * 0.6);
  const double least = std::max(kMinEden, static_cast<double>(initial_) / 3);
  eden_target_ = std::min(most, std::max(least, eden_target_));
}

// Copying again and again is worth it only while the survivors are few.
void Sizing::choose_tenuring_age(const YoungOutcome& outcome) {
  const size_t affordable = eden_budget_ * kRegionBytes / 32;
  size_t total = 0;
  for (tenuring_age_ = 1; tenuring_age_ < kMaxTenuringAge; ++tenuring_age_) {
    total += outcome.survivor_bytes[tenuring_age_];
    if (total > affordable) break;
  }
}

void Sizing::after_full(const Pause& pause) {
  const double cost = share(static_cast<double>(pause.end_nanos - pause.start_nanos),
                            static_cast<double>(pause.end_nanos - last_full_end_nanos_));
  const size_t growth = pause.used_before - std::min(pause.used_before, live_);
  live_ = pause.used_after;

  // The next one costs about as much, and comes later in proportion to the headroom.
  const auto wanted = static_cast<size_t>(static_cast<double>(growth) * cost / kFullCostGoal);
  set_old_limit(std::max(kMinHeadroom, std::clamp(wanted, live_ / 2, 2 * live_)));
  set_eden_budget(live_);

  const bool is_futile = cost > 0.9 && capacity_ - live_ <= kEmergencyRegions + capacity_ / 50;
  futile_collections_ = is_futile ? futile_collections_ + 1 : 0;
  needs_full_ = false;
  last_end_nanos_ = last_full_end_nanos_ = pause.end_nanos;
}

// A quarter of what is free always stays for the young generation.
void Sizing::set_old_limit(size_t headroom) {
  const size_t wanted = std::max(live_ + headroom, initial_ * 2 / 3);
  old_limit_ = std::min(wanted, live_ + (capacity_ - live_) * 3 / 4);
}

// Leaves room to copy into, with a margin.
void Sizing::set_eden_budget(size_t used) {
  const auto free = static_cast<double>(capacity_ - std::min(capacity_, used + kEmergencyRegions));
  const double affordable = free / (1 + std::min(1.0, 0.1 + 1.5 * survival_rate_));
  eden_budget_ = static_cast<size_t>(std::max(1.0, std::min(eden_target_, affordable)));
}

}  // namespace bromo::heap
