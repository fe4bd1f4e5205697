// The slots are one array in a reservation of its own, which costs memory only as far as it is
// used. They form groups, and a list holds each group that may have a movable object.
#include "heap/roots/root_table.h"

#include "base/check.h"
#include "heap/barriers.h"
#include "heap/space/regions.h"
#include "layout/metadata/vm_descriptor.h"

namespace bromo::heap {
namespace {

constexpr uint32_t kGroupSlots = 32;
constexpr size_t kMostSlots = 1 << 26;

constinit RootTable* first_table = nullptr;

}  // namespace

constinit RootTable vm_roots{"VM roots", RootStrength::kStrong};
constinit RootTable vm_weak_roots{"VM weak roots", RootStrength::kWeak};

RootTable* RootTable::first() { return load_acquire(first_table); }

void RootTable::reserve() {
  slots_.reserve(kMostSlots);
  free_slots_.reserve(kMostSlots);
  movable_groups_.reserve(kMostSlots / kGroupSlots);
  group_is_movable_.reserve(kMostSlots / kGroupSlots);
  do {
    next_ = first();
  } while (!compare_and_set(first_table, next_, this));
  if (strength_ == RootStrength::kWeak) return;

  auto* record = new RootRecord{.slots = slots_.data(), .slot_count = &top_};
  std::string_view{name_}.copy(record->name, sizeof record->name - 1);
  do {
    record->next = load_acquire(vm_descriptor().first_roots);
  } while (!compare_and_set(vm_descriptor().first_roots, record->next, record));
}

void RootTable::commit_groups(size_t count) {
  slots_.commit(count * kGroupSlots);
  free_slots_.commit(count * kGroupSlots);
  movable_groups_.commit(count);
  group_is_movable_.commit(count);
}

void RootTable::remember_if_movable(const Ref* slot) {
  const auto group = static_cast<uint32_t>((slot - slots_.data()) / kGroupSlots);
  if (is_movable(*slot) && !std::exchange(group_is_movable_[group], true)) {
    movable_groups_[movable_group_count_++] = group;
  }
}

void RootTable::write(Ref* slot, Ref object) {
  if (strength_ == RootStrength::kStrong) before_overwrite(*slot);
  store_release(*slot, object);
  remember_if_movable(slot);
}

Ref* RootTable::add(Ref object) {
  Ref* slot = try_add(object);
  if (slot == nullptr) exit_for_lack_of_memory(name_);
  return slot;
}

Ref* RootTable::try_add(Ref object) {
  const MutexLock lock{mutex_};
  if (slots_.data() == nullptr) reserve();
  if (size() == kMostSlots) return nullptr;
  if (free_count_ == 0 && top_ % kGroupSlots == 0) commit_groups(top_ / kGroupSlots + 1);
  Ref* slot = &slots_[free_count_ != 0 ? free_slots_[--free_count_] : top_++];
  write(slot, object);
  return slot;
}

void RootTable::replace(Ref* slot, Ref object) {
  const MutexLock lock{mutex_};
  BROMO_ASSERT(contains(slot));
  write(slot, object);
}

void RootTable::remove(Ref* slot) {
  const MutexLock lock{mutex_};
  BROMO_ASSERT(contains(slot) && size() != 0);
  write(slot, Ref{});
  free_slots_[free_count_++] = static_cast<uint32_t>(slot - slots_.data());
}

Ref RootTable::load_weak(const Ref* slot) {
  return after_weak_load(after_load(nullptr, load_acquire(*slot)));
}

size_t RootTable::take_cleared_count() { return atomic_exchange(cleared_count_, 0); }

void RootTable::visit_all(FunctionRef<void(Ref&)> visit) {
  for (Ref& slot : std::span{slots_.data(), top_}) {
    if (!slot.is_null()) visit(slot);
  }
}

uint32_t RootTable::group_count() {
  const MutexLock lock{mutex_};
  return (top_ + kGroupSlots - 1) / kGroupSlots;
}

void RootTable::take_movable_groups(FunctionRef<void(uint32_t)> visit) {
  const MutexLock lock{mutex_};
  for (const uint32_t group :
       std::span{movable_groups_.data(), std::exchange(movable_group_count_, 0)}) {
    group_is_movable_[group] = false;
    visit(group);
  }
}

void RootTable::visit_group(uint32_t group, FunctionRef<void(Ref&)> visit) {
  const MutexLock lock{mutex_};
  for (Ref& slot : std::span{&slots_[size_t{group} * kGroupSlots], kGroupSlots}) {
    if (slot.is_null()) continue;
    visit(slot);
    if (slot.is_null()) fetch_add(cleared_count_, 1);
    remember_if_movable(&slot);
  }
}

bool RootTable::is_remembered(const Ref* slot) const {
  return group_is_movable_[(slot - slots_.data()) / kGroupSlots];
}

Handle GlobalRoot::get() const { return Handle{load_acquire(slot_)}; }

void GlobalRoot::set(Ref object) {
  if (slot_ == nullptr) {
    store_release(slot_, vm_roots.add(object));
  } else {
    vm_roots.replace(slot_, object);
  }
}

}  // namespace bromo::heap
