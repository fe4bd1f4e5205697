#include "heap/roots/references.h"

#include "base/options/options.h"
#include "heap/access.h"
#include "heap/space/regions.h"
#include "threads/recorder_hooks.h"

namespace bromo::heap {
namespace {

constinit Mutex pending_mutex;
constinit GlobalRoot pending_list;
constinit uint32_t pending_announcements = 0;  // A futex.
constinit int64_t soft_clock = 0;

void announce_pending_references() {
  if (!has_pending_references()) return;
  fetch_add(pending_announcements, 1);
  os::futex_wake_all(pending_announcements);
}

void move_all(std::vector<Ref>& from, std::vector<Ref>& to) {
  if (to.size() < from.size()) to.swap(from);
  to.insert(to.end(), from.begin(), from.end());
  from.clear();
}

}  // namespace

constinit ReferenceLayout reference_layout{};

SoftPolicy SoftPolicy::least_recently_used(size_t free_bytes) {
  const auto idle_millis =
      static_cast<int64_t>(free_bytes / kMiB * options().soft_reference_millis_per_mib);
  return {soft_clock - idle_millis};
}

void Clearing::adopt(Discovered& discovered) {
  move_all(discovered.finals, discovered_.finals);
  move_all(discovered.others, discovered_.others);
  for (size_t i = 0; i < discovered.counts.size(); ++i)
    discovered_.counts[i] += std::exchange(discovered.counts[i], 0);
}

void Clearing::begin(TraceKind trace, RootGroups weak_roots) {
  trace_ = trace;
  start_nanos_ = recorder_clock();
  weak_roots_ = std::move(weak_roots);
}

// Race: a thread calls Reference.clear meanwhile. Its null wins over either atomic update here, and
// a reference that the program has cleared is not enqueued.
bool Clearing::update_referent(SurvivorOf survivor_of, Ref reference) {
  Ref& slot = referent_slot(reference);
  const Ref referent = load_relaxed(slot);
  if (referent.is_null()) return false;
  const Ref survivor = survivor_of(referent);
  if (survivor.is_null()) return true;
  if (survivor != referent) compare_and_set(slot, referent, survivor);
  if (is_movable(survivor)) mark_card(&slot);
  return false;
}

void Clearing::enqueue(Ref reference) {
  if (is_for_cleanup(class_of(reference))) ++cleanup_count_;
  const MutexLock lock{pending_mutex};
  store_release(discovered_slot(reference), pending_list.get().peek());
  mark_card(&discovered_slot(reference));
  pending_list.set(reference);
}

bool Clearing::clear_if_dead(SurvivorOf survivor_of, Ref reference) {
  if (!update_referent(survivor_of, reference)) return false;
  if (!atomic_exchange(referent_slot(reference), Ref{}).is_null()) enqueue(reference);
  return true;
}

// Reviving an object would make it look alive to the weak references, so those references are
// cleared first.
bool Clearing::revive_finalizable(SurvivorOf survivor_of, FunctionRef<Ref(Ref)> revive) {
  std::vector<Ref> due = std::exchange(discovered_.finals, {});
  std::erase_if(due, [&](Ref reference) { return !update_referent(survivor_of, reference); });
  if (due.empty()) return false;

  std::erase_if(discovered_.others, [&](Ref reference) {
    return class_of(reference).reference_strength != ReferenceStrength::kPhantom &&
           clear_if_dead(survivor_of, reference);
  });
  // The referent stays, for its finalizer. A `next` that is not null makes the referent strong from
  // now on. Two workers may have discovered one reference.
  for (const Ref reference : due) {
    if (!next_slot(reference).is_null()) continue;
    referent_slot(reference) = revive(referent_slot(reference));
    mark_card(&referent_slot(reference));
    next_slot(reference) = reference;
    mark_card(&next_slot(reference));
    enqueue(reference);
  }
  return true;
}

bool Clearing::advance(SurvivorOf survivor_of, const TimeSlice& slice) {
  constexpr size_t kReferencesPerCheck = 64;
  std::vector<Ref>& references = discovered_.others;
  do {
    for (size_t count = 0; count < kReferencesPerCheck && !references.empty(); ++count) {
      clear_if_dead(survivor_of, references.back());
      references.pop_back();
    }
    const bool had_roots =
        weak_roots_.visit_next([&](Ref& slot) { store_release(slot, survivor_of(slot)); });
    if (!had_roots && references.empty()) {
      if (const int64_t start = std::exchange(start_nanos_, 0); start != 0) {
        notify_recorder(recorder_hooks.references_cleared,
                        ClearingReport{trace_, start, os::monotonic_nanos(), discovered_.counts});
      }
      discovered_ = {};
      weak_roots_ = {};
      announce_pending_references();
      return true;
    }
  } while (!slice.is_over());
  return false;
}

void advance_soft_clock() {
  static const int64_t start_nanos = os::monotonic_nanos();
  soft_clock = (os::monotonic_nanos() - start_nanos) / os::kNanosPerMilli;
  const Class* soft_reference = reference_layout.soft_reference;
  if (soft_reference != nullptr && !soft_reference->mirror.is_null()) {
    store<int64_t>(soft_reference->mirror, reference_layout.soft_clock, soft_clock);
  }
}

bool has_pending_references() { return !pending_list.get().is_null(); }

Handle take_pending_references(Thread& thread) {
  const MutexLock lock{pending_mutex};
  const Handle first = thread.handle(pending_list.get().peek());
  if (!first.is_null()) pending_list.set(Ref{});
  return first;
}

void wait_for_pending_references(Thread& thread) {
  for (;;) {
    const uint32_t seen = load_acquire(pending_announcements);
    if (has_pending_references()) return;
    const BlockedScope blocked{thread};
    os::futex_wait(pending_announcements, seen);
  }
}

}  // namespace bromo::heap
