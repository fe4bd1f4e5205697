#include "heap/marking/marker.h"

#include "heap/work/prefetch_queue.h"

namespace bromo::heap {

[[gnu::always_inline]] inline void Marker::mark_inline(Ref object) {
  if (!object.is_null() && plan.traces(object) && marks_.add(object))
    stack.push(Task{object.address()});
}

[[gnu::noinline]] void Marker::mark(Ref object) { mark_inline(object); }

// `mark_all` and `scan` return the effort that they spent. Slots are pushed backwards, so that the
// trace follows the order in which an evacuation has laid the objects out.
[[gnu::always_inline]] inline int32_t Marker::mark_all(std::span<Ref> slots) {
  constexpr size_t kSlotsPerEffort = 4;
  constexpr size_t kLongRun = 16;
  if (slots.size() >= kLongRun) [[unlikely]] {
    slots = stack.split(slots);
    for (const Ref& slot : slots) {
      if (const Ref object = load_relaxed(slot); !object.is_null()) regions.marks.prefetch(object);
    }
  }
  for (size_t i = slots.size(); i-- > 0;) mark_inline(load_acquire(slots[i]));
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
  if (!plan.traces(referent) || regions.marks.contains(referent)) return;
  if (is_discoverable(reference, type, plan.soft_policy)) {
    discovered.add(reference, type);
  } else {
    mark(referent);
  }
}

[[gnu::always_inline]] inline int32_t Marker::scan(Ref object, Header header, const Class& type) {
  live_bytes_[region_of(object) - kFirstRegion] += static_cast<uint32_t>(
      object_size(payload_end(object, type), header.hash_state() == HashState::kStored));
  int32_t effort = 1;
  for_each_strong_run(object, type, [&](std::span<Ref> slots) __attribute__((always_inline)) {
    effort += mark_all(slots);
  });
  return effort;
}

[[gnu::noinline]] int32_t Marker::scan_rare(Ref object, Header header, const Class& type) {
  const int32_t effort = scan(object, header, type);
  type.kind == ClassKind::kMirror ? scan_mirror(object) : scan_referent(object, type);
  return effort;
}

// Each common kind of object gets its own copy of `scan`, which has no more questions about kinds.
[[gnu::always_inline]] inline int32_t Marker::scan(Ref object) {
  const Header header = load_relaxed(object.header());
  const Class& type = Class::from_id(header.class_id());
  const Class*& marked = marked_classes_[raw(header.class_id()) % marked_classes_.size()];
  if (marked != &type) [[unlikely]] {
    marked = &type;
    mark(type.mirror);
  }
  if (type.kind == ClassKind::kInstance) [[likely]]
    return scan(object, header, type);
  return type.is_array() ? scan(object, header, type) : scan_rare(object, header, type);
}

void Marker::drain(int32_t effort) {
  for (PrefetchQueue queue;;) {
    if (effort > 0 && !stack.empty() && !queue.is_full()) {
      if (const Task task = stack.pop(); task.is_range()) {
        effort -= mark_all(task.range());
      } else {
        queue.push(task.address());
      }
    } else if (!queue.empty()) {
      effort -= scan(queue.pop());
    } else {
      return marks_.flush();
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
