#include "heap/allocation.h"

#include <atomic>

#include "heap/allocation_sampling.h"
#include "heap/cycles/allocation_failure.h"
#include "layout/shapes/object_shape.h"
#include "threads/recorder_hooks.h"

namespace bromo::heap {
namespace {

[[gnu::noinline]] Ref allocate_outside_tlab(Thread& thread, size_t bytes, Placement placement) {
  pace(thread, std::max(bytes, MutatorSpace::next_tlab_bytes(thread)));
  mutator_space.pretouch_next_region(thread, bytes);
  Grant grant = mutator_space.reserve(thread, bytes, placement);
  if (!grant) {
    notify_recorder(recorder_hooks.allocation_needs_collection, thread, bytes);
    grant = collect_and_reserve(thread, bytes, placement);
  }
  if (!grant) {
    static_cast<void>(thread.raise(Error::kOutOfMemory, "Java heap space"));
    return {};
  }
  MutatorSpace::prepare(thread, grant, bytes, placement);
  return Ref::at(grant.start);
}

Ref allocate(Thread& thread, const Class& type, size_t payload_end, Placement placement) {
  BROMO_ASSERT(thread.state == ThreadState::kRunning && thread.no_safepoint_depth == 0);
  const size_t bytes = object_size(payload_end, false);
  Ref object = Ref::at(thread.allocation_top);
  if (placement == Placement::kYoung && bytes <= thread.allocation_limit - thread.allocation_top) {
    thread.allocation_top += bytes;
    object.header() = Header{type.id()};
  } else {
    object = allocate_outside_tlab(thread, bytes, placement);
    if (object.is_null()) return object;
    object.header() = Header{type.id()};
    if (auto* sample = load_acquire(allocation_sampler)) sample(thread, type, bytes);
    if (thread.unrecorded_tlabs != 0 && object.address() + bytes == thread.allocation_top) {
      --thread.unrecorded_tlabs;
    } else {
      notify_recorder(recorder_hooks.allocated_slowly, NoSafepoint{thread}, object, bytes);
    }
  }
  notify_tools(tool_hooks.object_allocated, NoSafepoint{thread}, object, bytes);
  return object;
}

// A racing thread that gets the reference must find the header, the length and the zeros.
Ref initialized(Ref object) {
  std::atomic_thread_fence(std::memory_order_release);
  return object;
}

Throws<Handle> unless_null(Thread& thread, Handle object) {
  if (object.is_null()) return thread.thrown();
  return object;
}

}  // namespace

Ref allocate_bare_instance(Thread& thread, const Class& type) {
  BROMO_ASSERT(type.kind == ClassKind::kInstance || type.kind == ClassKind::kReference);
  return initialized(allocate(thread, type, type.fields_end, Placement::kYoung));
}

Ref allocate_bare_array(Thread& thread, const Class& array_class, int32_t length) {
  BROMO_ASSERT(array_class.is_array());
  if (length < 0 || length > kMaxArrayLength) [[unlikely]] {
    static_cast<void>(
        length < 0 ? thread.raise(Error::kNegativeArraySize, "{}", length)
                   : thread.raise(Error::kOutOfMemory, "Requested array size exceeds VM limit"));
    return {};
  }
  const Ref array =
      allocate(thread, array_class, array_end(array_class, length), Placement::kYoung);
  if (!array.is_null()) array.field<int32_t>(kArrayLengthOffset) = length;
  return initialized(array);
}

Throws<Handle> allocate_instance(Thread& thread, const Class& type) {
  return unless_null(thread, thread.handle(allocate_bare_instance(thread, type)));
}

Throws<Handle> allocate_array(Thread& thread, const Class& array_class, int32_t length) {
  return unless_null(thread, thread.handle(allocate_bare_array(thread, array_class, length)));
}

Throws<Handle> allocate_mirror(Thread& thread, const Class& class_class, Class& type) {
  BROMO_CHECK(class_class.kind == ClassKind::kMirror && type.mirror.is_null() &&
              type.statics_end >= class_class.fields_end);
  const Ref mirror = allocate(thread, class_class, type.statics_end, Placement::kOld);
  if (mirror.is_null()) return thread.thrown();
  mirror.field<Link<Class>>(kMirrorClassOffset) = &type;
  store_release(type.mirror, mirror);
  MutatorSpace::register_mirror(mirror);
  return thread.handle(mirror);
}

// Another thread may be changing TLABs, so the difference can be nonsense.
uint64_t allocated_bytes(const Thread& thread) {
  const uint64_t granted = load_relaxed(thread.allocated_bytes);
  const size_t unused = load_relaxed(thread.allocation_limit) - load_relaxed(thread.allocation_top);
  return unused < kLargeObjectBytes && unused <= granted ? granted - unused : granted;
}

}  // namespace bromo::heap
