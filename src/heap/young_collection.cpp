// A task is a slot whose object is being collected. Doing it copies the object, unless that has
// been done, and makes tasks of the copy's slots.
//
// Races. Two workers may copy the same object: each copies first, and then tries to swap the
// original's header for a forwarding one. The loser takes its copy back. A worker that leaves an
// object in place swaps the header too, so an object never both moves and stays. Each slot belongs
// to one task, and a card is cleaned before any of its slots becomes one.
#include "heap/young_collection.h"

#include "heap/dirty_cards.h"
#include "heap/forwarding.h"
#include "heap/references.h"
#include "heap/root_table.h"
#include "heap/work_pool.h"
#include "layout/vm_descriptor.h"
#include "threads/safepoint.h"

namespace bromo::heap {
namespace {

static_assert(AgeBits::decode(AgeBits::kMask) == kMaxAge);

constinit CopyForwarding forwarding;
constinit RegionIndex promotion_regions[kMaxWorkers]{};

// What is left of a region that one worker copies into.
struct CopyBuffer {
  Address top = 0;
  Address limit = 0;
  uint32_t destination = 0;
  bool is_exhausted = false;  // No other region is to be had.

  bool has_room(size_t bytes) const { return bytes <= limit - top; }
  RegionIndex region() const { return limit == 0 ? kNoRegion : region_of(limit - 1); }
};

// What the workers have in common.
struct Scavenge {
  Scavenge(const YoungPlan& chosen, const Job& help) : plan{chosen}, pool{help} {}

  YoungPlan plan;
  std::vector<OldStripe> stripes = list_old_stripes();
  WorkPool pool;
  size_t next_stripe = 0;

  Mutex mutex;  // Guards `forwarding`'s destinations, and all below.
  size_t survivor_regions = 0;
  std::vector<Ref> helpers_discovered;
  YoungOutcome outcome{};
};

// Objects that stay in place become old. A large object may too, but it does no harm to be wrong.
bool remains_young(Ref survivor) {
  const RegionKind kind = regions.kind_of(survivor);
  return kind == RegionKind::kSurvivor || kind == RegionKind::kYoungLarge;
}

// Marking the card of a young slot is harmless, and cheaper than asking.
void update_heap_slot(Ref& slot, Ref survivor) {
  slot = survivor;
  if (remains_young(survivor)) mark_card(&slot);
}

// Where the object is now, or null if the trace has not reached it.
Ref survivor_of(Ref object) {
  const RegionKind kind = regions.kind_of(object);
  if (!is_collected(kind)) return object;
  if (is_large(kind)) return regions[region_of(object)].is_retained ? object : Ref{};
  const Header header = object.header();
  if (header.is_forwarded()) return forwarding.decode(header);
  return StaysBit::decode(header.word()) ? object : Ref{};
}

class Scavenger final : public Tracer {
 public:
  Scavenger(Scavenge& shared, uint32_t worker)
      : shared_{shared}, worker_{worker}, tenuring_age_{shared.plan.tenuring_age} {
    const MutexLock lock{shared_.mutex};
    if (promotion_regions[worker] != kNoRegion && !forwarding.is_full()) {
      open(old_, promotion_regions[worker]);
    }
  }

  // Says whether the root is still young.
  bool visit_root(Ref& slot) {
    if (is_collected(regions.kind_of(slot))) {
      slot = evacuate(slot);
      drain();
    }
    return remains_young(slot);
  }

  // Returns when every worker is done.
  void trace() {
    scan_stripes();
    while (shared_.pool.refill(stack_)) drain();
  }

  bool has_reached(Ref& slot) override {
    const Ref survivor = survivor_of(slot);
    if (!survivor.is_null()) update_heap_slot(slot, survivor);
    return !survivor.is_null();
  }

  void keep_alive(Ref& slot) override {
    find_task(slot);
    drain();
  }

  std::vector<Ref>& discovered() { return discovered_; }

  void hand_in() {
    close(young_);
    close(old_);
    promotion_regions[worker_] = old_.region();
    const MutexLock lock{shared_.mutex};
    YoungOutcome& total = shared_.outcome;
    for (uint32_t age = 0; age <= kMaxAge; ++age) {
      total.survivor_bytes[age] += outcome_.survivor_bytes[age];
    }
    total.promoted_bytes += outcome_.promoted_bytes;
    total.ran_out_of_space |= outcome_.ran_out_of_space;
    shared_.helpers_discovered.insert(shared_.helpers_discovered.end(), discovered_.begin(),
                                      discovered_.end());
  }

 private:
  // An old Reference is strong here: it may be dead itself, and must then not be enqueued.
  void scan_stripes() {
    const size_t count = shared_.stripes.size();
    constexpr size_t kBatch = 4;
    for (size_t first = 0; (first = fetch_add(shared_.next_stripe, kBatch)) < count;) {
      for (size_t i = first; i < std::min(first + kBatch, count); ++i) {
        scan_dirty_cards(shared_.stripes[i], [&](std::span<Ref> slots) { find_tasks(slots); });
        count_work();
        drain();
      }
    }
  }

  void count_work() {
    if (--until_share_ != 0) [[likely]]
      return;
    until_share_ = WorkPool::kTasksPerShare;
    shared_.pool.share(stack_);
    is_parallel_ = shared_.pool.is_parallel();
  }

  void drain() {
    is_parallel_ = shared_.pool.is_parallel();
    while (!stack_.empty()) {
      const Task task = stack_.pop();
      if (task.is_range()) [[unlikely]] {
        find_tasks(task.range());
      } else {
        Ref& slot = *at_address<Ref>(task.address());
        update_heap_slot(slot, evacuate(slot));
      }
      count_work();
    }
  }

  [[gnu::always_inline]] void find_task(Ref& slot) {
    const Ref object = slot;
    if (!is_collected(regions.kind_of(object))) return;
    __builtin_prefetch(&object.header(), 1);
    stack_.push(Task{address_of(&slot)});
  }

  // Backwards, so that the copies come out in the order of the slots.
  [[gnu::always_inline]] void find_tasks(std::span<Ref> slots) {
    if (slots.size() > Task::kPieceSlots) [[unlikely]]
      slots = stack_.split(slots);
    for (size_t i = slots.size(); i-- > 0;) find_task(slots[i]);
  }

  [[gnu::always_inline]] void scan(Ref survivor, const Class& type) {
    for_each_strong_run(survivor, type, [&](std::span<Ref> slots) __attribute__((always_inline)) {
      find_tasks(slots);
    });
    if (type.kind == ClassKind::kReference) [[unlikely]]
      scan_referent(survivor, type);
  }

  // A young soft referent has been used recently, so only a full collection would clear it.
  [[gnu::noinline]] void scan_referent(Ref reference, const Class& type) {
    Ref& slot = referent_slot(reference);
    if (is_collected(regions.kind_of(slot)) &&
        is_discoverable(reference, type, SoftPolicy::keep_all())) {
      discovered_.push_back(reference);
    } else {
      find_task(slot);
    }
  }

  [[gnu::always_inline]] Ref evacuate(Ref object) {
    const Header header = load_acquire(object.header());
    if (header.is_forwarded()) return forwarding.decode(header);
    if (regions.kind_of(object) != RegionKind::kEden || StaysBit::decode(header.word()))
        [[unlikely]] {
      return retain(object, header);
    }

    const Class& type = Class::from_id(header.class_id());
    const size_t end = payload_end(object, type);
    const size_t bytes = size_after_move(header, end);
    const uint32_t age = AgeBits::decode(header.word());
    CopyBuffer* buffer = age < tenuring_age_ ? &young_ : &old_;
    if (!buffer->has_room(bytes)) [[unlikely]] {
      buffer = find_room(*buffer, bytes);
      if (buffer == nullptr) return retain(object, header);
    }

    const Ref copy = Ref::at(buffer->top);
    const uint32_t new_age = buffer == &young_ ? age + 1 : 0;
    const Header moved = move_object(object, copy, header, end);
    copy.header() = Header::from_word(AgeBits::update(moved.word(), new_age));
    const Header seen =
        swap_header(object, header, CopyForwarding::encode(buffer->destination, copy));
    if (seen != header) [[unlikely]]
      return seen.is_forwarded() ? forwarding.decode(seen) : object;

    buffer->top += bytes;
    if (buffer == &young_) {
      outcome_.survivor_bytes[new_age] += bytes;
    } else {
      outcome_.promoted_bytes += bytes;
      regions.object_starts.add(copy);
    }
    scan(copy, type);
    return copy;
  }

  // Returns what the header was.
  Header swap_header(Ref object, Header expected, Header replacement) const {
    if (is_parallel_) return compare_and_exchange(object.header(), expected, replacement);
    object.header() = replacement;
    return expected;
  }

  // For a large object, one in a pinned region, or one that there is no room to copy.
  [[gnu::noinline]] Ref retain(Ref object, Header header) {
    Region& region = regions[region_of(object)];
    if (is_large(regions.kind_of(object))) {
      if (load_relaxed(region.is_retained) || atomic_exchange(region.is_retained, true)) {
        return object;
      }
    } else {
      if (StaysBit::decode(header.word())) return object;
      const Header seen =
          swap_header(object, header, Header::from_word(StaysBit::update(header.word(), true)));
      if (seen != header) return seen.is_forwarded() ? forwarding.decode(seen) : object;
      store_relaxed(region.is_retained, true);
      regions.object_starts.add_atomically(object);
    }
    scan(object, Class::from_id(header.class_id()));
    return object;
  }

  // The buffer to use when `wanted` has no room, or null.
  [[gnu::noinline]] CopyBuffer* find_room(CopyBuffer& wanted, size_t bytes) {
    if (&wanted == &young_ && renew(young_, RegionKind::kSurvivor)) return &young_;
    if (old_.has_room(bytes) || renew(old_, RegionKind::kOld)) return &old_;
    outcome_.ran_out_of_space = true;
    return nullptr;
  }

  bool renew(CopyBuffer& buffer, RegionKind kind) {
    if (buffer.is_exhausted) return false;
    const MutexLock lock{shared_.mutex};
    const bool is_over_plan = kind == RegionKind::kSurvivor &&
                              shared_.survivor_regions++ >= shared_.plan.survivor_regions;
    const RegionIndex region =
        is_over_plan || forwarding.is_full() ? kNoRegion : regions.take(kind, 1, 0);
    if (region == kNoRegion) {
      buffer.is_exhausted = true;
      if (kind == RegionKind::kSurvivor) tenuring_age_ = 0;
      return false;
    }
    close(buffer);
    open(buffer, region);
    return true;
  }

  static void open(CopyBuffer& buffer, RegionIndex region) {
    buffer = {align_up(regions[region].top, kCardBytes), start_of(region + 1),
              forwarding.add_destination(region)};
  }

  static void close(const CopyBuffer& buffer) {
    if (buffer.region() != kNoRegion) regions[buffer.region()].top = buffer.top;
  }

  Scavenge& shared_;
  uint32_t worker_;
  uint32_t tenuring_age_;
  uint32_t until_share_ = WorkPool::kTasksPerShare;
  bool is_parallel_ = false;
  TaskStack stack_;
  CopyBuffer young_;
  CopyBuffer old_;
  YoungOutcome outcome_{};
  std::vector<Ref> discovered_;
};

std::vector<RegionIndex> choose_collected_regions() {
  std::vector<RegionIndex> collected;
  regions.for_each_used([&](RegionIndex region) {
    if (!is_young(regions.kind(region))) return;
    collected.push_back(region);
    regions.clean_cards(region, regions.span(region));
    if (is_large(regions.kind(region))) return;
    const bool is_pinned = regions[region].pin_count != 0;
    regions.set_kind(region, is_pinned ? RegionKind::kPinned : RegionKind::kEden);
  });
  return collected;
}

void visit_strong_roots(Scavenger& scavenger) {
  const auto visit = [&](Ref& slot) { return scavenger.visit_root(slot); };
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    thread->visit_roots([&](Ref& slot) { scavenger.visit_root(slot); });
  }
  for (RootTable* table = RootTable::first(); table != nullptr; table = table->next()) {
    if (table->strength() == RootStrength::kStrong) table->visit_young(visit);
  }
  if (hooks.visit_young_constants != nullptr) hooks.visit_young_constants(visit);
}

void update_weak_roots() {
  for (RootTable* table = RootTable::first(); table != nullptr; table = table->next()) {
    if (table->strength() != RootStrength::kWeak) continue;
    table->visit_young([](Ref& slot) {
      slot = survivor_of(slot);
      return remains_young(slot);
    });
  }
}

// A large array of primitives costs nothing to keep young, and can then die in any collection.
void keep_large_object(RegionIndex region) {
  const Ref object = Ref::at(start_of(region));
  if (class_of(object).kind == ClassKind::kPrimitiveArray) return;
  regions.set_kind(region, RegionKind::kOldLarge);
  regions.object_starts.add(object);
}

void promote_in_place(RegionIndex region) {
  regions.set_kind(region, RegionKind::kOld);
  regions.object_starts.for_each(start_of(region), regions[region].top, [](Ref object) {
    object.header() = object.header().with_collector_bits(0);
  });
}

void settle(RegionIndex region) {
  if (!std::exchange(regions[region].is_retained, false)) {
    poison(start_of(region), regions[region].top);
    regions.release(region, regions.span(region));
  } else if (is_large(regions.kind(region))) {
    keep_large_object(region);
  } else {
    promote_in_place(region);
  }
}

}  // namespace

YoungOutcome collect_young(const YoungPlan& plan) {
  const std::vector<RegionIndex> collected = choose_collected_regions();
  forwarding.reset();
  vm_descriptor().heap.forwarding = &forwarding;

  Scavenge* shared = nullptr;
  const auto help = [&](uint32_t worker) {
    if (!shared->pool.join()) return;
    Scavenger helper{*shared, worker};
    helper.trace();
    helper.hand_in();
  };
  const Job job{help};
  Scavenge scavenge{plan, job};
  shared = &scavenge;

  Scavenger scavenger{scavenge, 0};
  visit_strong_roots(scavenger);
  scavenger.trace();
  scavenge.pool.finish();

  std::vector<Ref>& discovered = scavenger.discovered();
  discovered.insert(discovered.end(), scavenge.helpers_discovered.begin(),
                    scavenge.helpers_discovered.end());
  process_references(discovered, scavenger);
  scavenger.hand_in();
  update_weak_roots();

  for (const RegionIndex region : collected) settle(region);
  return scavenge.outcome;
}

void forget_promotion_regions() { std::ranges::fill(promotion_regions, kNoRegion); }

}  // namespace bromo::heap
