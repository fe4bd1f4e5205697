#include "heap/references.h"

#include "base/os.h"
#include "heap/access.h"
#include "heap/root_table.h"

namespace bromo::heap {
namespace {

constexpr int64_t kIdleMillisPerFreeMegabyte = 1000;

constinit GlobalRoot pending_list;
constinit uint32_t pending_announcements = 0;  // A futex.
constinit int64_t soft_clock = 0;

void enqueue(Ref reference) {
  discovered_slot(reference) = pending_list.get().peek();
  mark_card(&discovered_slot(reference));
  pending_list.set(reference);
}

void clear_if_dead(Ref reference, Tracer& tracer) {
  if (tracer.has_reached(referent_slot(reference))) return;
  referent_slot(reference) = Ref{};
  enqueue(reference);
}

// The referent stays, for its finalizer. A `next` that is not null makes it strong from now on.
void schedule_finalization(Ref reference, Tracer& tracer) {
  tracer.keep_alive(referent_slot(reference));
  next_slot(reference) = reference;
  mark_card(&next_slot(reference));
  enqueue(reference);
}

}  // namespace

constinit ReferenceLayout reference_layout{};

SoftPolicy SoftPolicy::least_recently_used(size_t free_bytes) {
  return {soft_clock - static_cast<int64_t>(free_bytes / kMiB) * kIdleMillisPerFreeMegabyte};
}

void process_references(std::vector<Ref>& discovered, Tracer& tracer) {
  std::vector<Ref> phantoms;
  while (!discovered.empty()) {
    // Nothing is revived until every reference of this round has been judged.
    std::vector<Ref> finalizable;
    for (const Ref reference : std::exchange(discovered, {})) {
      const ReferenceStrength strength = class_of(reference).reference_strength;
      if (strength == ReferenceStrength::kPhantom) {
        phantoms.push_back(reference);
      } else if (strength != ReferenceStrength::kFinal) {
        clear_if_dead(reference, tracer);
      } else if (!tracer.has_reached(referent_slot(reference))) {
        finalizable.push_back(reference);
      }
    }
    for (const Ref reference : finalizable) schedule_finalization(reference, tracer);
  }
  for (const Ref reference : phantoms) clear_if_dead(reference, tracer);
}

void publish_references(int64_t uptime_millis) {
  soft_clock = uptime_millis;
  const Class* soft_reference = reference_layout.soft_reference;
  if (soft_reference != nullptr && !soft_reference->mirror.is_null()) {
    store<int64_t>(soft_reference->mirror, reference_layout.soft_clock, soft_clock);
  }
  if (!has_pending_references()) return;
  fetch_add(pending_announcements, 1);
  os::futex_wake_all(pending_announcements);
}

bool has_pending_references() { return !pending_list.get().is_null(); }

// Only the reference handler takes them, and no collection adds any while a thread is running.
Handle take_pending_references(Thread& thread) {
  const Handle first = thread.handle(pending_list.get().peek());
  if (!first.is_null()) pending_list.set(Ref{});
  return first;
}

void wait_for_pending_references(Thread& thread) {
  while (!has_pending_references()) {
    const uint32_t seen = load_relaxed(pending_announcements);
    const BlockedScope blocked{thread};
    os::futex_wait(pending_announcements, seen);
  }
}

}  // namespace bromo::heap
