#include "heap/marking/marker.h"

namespace bromo::heap {

// `mark_all` and `scan` return the effort that they spent.
[[gnu::always_inline]] inline int32_t Marker::mark_all(std::span<Ref> slots) {
  constexpr size_t kSlotsPerEffort = 4;
  if (slots.size() > Task::kPieceSlots) [[unlikely]]
    slots = stack.split(slots);
  for (const Ref& slot : slots) mark(load_acquire(slot));
  return static_cast<int32_t>(slots.size() / kSlotsPerEffort);
}

[[gnu::noinline]] void Marker::scan_mirror(Ref mirror) {
  store_relaxed(regions[region_of(mirror)].holds_mirrors, true);
  const Class& type = class_from_mirror(mirror);
  mark_class(type.super);
  mark_class(type.component);
  mark_class(load_acquire(type.array_class));
  for (const Class* interface : type.interfaces) mark_class(interface);
}

[[gnu::noinline]] void Marker::scan_referent(Ref reference, const Class& type) {
  const Ref referent = load_acquire(referent_slot(reference));
  if (!plan.traces(referent) || marks_.contains(referent)) return;
  if (is_discoverable(reference, type, plan.soft_policy)) {
    discovered.add(reference, type);
  } else {
    mark(referent);
  }
}

[[gnu::always_inline]] inline int32_t Marker::scan(Ref object) {
  const Class& type = class_of(object);
  live_bytes_[region_of(object) - kFirstRegion] += static_cast<uint32_t>(size_of(object));
  mark(type.mirror);
  int32_t effort = 1;
  for_each_strong_run(object, type, [&](std::span<Ref> slots) __attribute__((always_inline)) {
    effort += mark_all(slots);
  });
  if (type.kind == ClassKind::kMirror) scan_mirror(object);
  if (type.kind == ClassKind::kReference) scan_referent(object, type);
  return effort;
}

// Objects wait in a short prefetch queue between the stack and their scan.
void Marker::drain(int32_t effort) {
  constexpr uint32_t kQueueLength = 8;
  Ref queue[kQueueLength];
  for (uint32_t head = 0, tail = 0;;) {
    if (effort > 0 && !stack.empty() && tail - head < kQueueLength) {
      if (const Task task = stack.pop(); task.is_range()) {
        effort -= mark_all(task.range());
      } else {
        __builtin_prefetch(at_address<void>(task.address()));
        queue[tail++ % kQueueLength] = Ref::at(task.address());
      }
    } else if (head != tail) {
      effort -= scan(queue[head++ % kQueueLength]);
    } else {
      return;
    }
  }
}

void Marker::report() const {
  for (RegionIndex region = kFirstRegion; region < regions.used_limit(); ++region) {
    const uint32_t bytes = live_bytes_[region - kFirstRegion];
    if (bytes != 0) fetch_add(regions[region].live_bytes, bytes);
  }
}

}  // namespace bromo::heap
