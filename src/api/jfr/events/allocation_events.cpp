#include "api/jfr/events/allocation_samples.h"
#include "api/jfr/events/hook_events.h"
#include "api/jfr/events/old_objects.h"
#include "api/jfr/store/event.h"
#include "api/sampler/allocations.h"
#include "layout/objects/region.h"

namespace bromo::jfr {
namespace {

struct Progress {
  uint64_t switch_count;
  uint64_t sampled_until;
  bool is_due;
  uint32_t skipped_tlabs;  // After the last refusal.
};
constinit thread_local Progress progress{};

// A sample stands for all that its thread has allocated since its last one, so weights add up.
// False if the throttle has refused.
bool sample(Thread& thread, const Class& type, size_t bytes, bool starts_buffer, Interval now) {
  EventSettings& wanted = settings_of(Type::kObjectAllocationSample);
  const uint64_t allocated = heap::allocated_bytes(thread);
  if (const uint64_t count = load_relaxed(wanted.switch_count); progress.switch_count != count)
    progress = {count, allocated - bytes};
  // The system's thread may have been attached before, as another Java thread.
  if (allocated < progress.sampled_until) progress.sampled_until = 0;
  if (!std::exchange(progress.is_due, false)) {
    if (!wanted.throttle.admits(now.end)) return false;
    // Varying every buffer would waste too much, so the sample is of the object that ends this one.
    progress.is_due = starts_buffer;
    if (starts_buffer) {
      sampler::vary_buffer_end(thread, thread.allocation_limit - thread.allocation_top);
      return true;
    }
  }
  queue_allocation_sample(thread, type,
                          allocated - std::exchange(progress.sampled_until, allocated), now);
  return true;
}

void emit_each(const NoSafepoint& scope, Ref object, size_t bytes, bool starts_buffer) {
  Thread& thread = scope.thread();
  const NamedValue type{"objectClass", &class_of(object)};
  if (starts_buffer && is_enabled(Type::kObjectAllocationInNewTLAB)) {
    emit(thread, Type::kObjectAllocationInNewTLAB, Interval::now(),
         {type,
          {"allocationSize", bytes},
          {"tlabSize", thread.allocation_limit - object.address()}});
  } else if (!starts_buffer && is_enabled(Type::kObjectAllocationOutsideTLAB)) {
    emit(thread, Type::kObjectAllocationOutsideTLAB, Interval::now(),
         {type, {"allocationSize", bytes}});
  }
}

void on_slow_allocation(const NoSafepoint& scope, Ref object, size_t bytes) {
  Thread& thread = scope.thread();
  const bool starts_buffer = object.address() + bytes == thread.allocation_top;
  emit_each(scope, object, bytes, starts_buffer);
  const bool is_sampled = is_enabled(Type::kObjectAllocationSample);
  const bool looks_for_leaks = is_enabled(Type::kOldObjectSample);
  // A mirror always comes this way, and would be sampled far too often.
  if ((!is_sampled && !looks_for_leaks) || class_of(object).kind == ClassKind::kMirror) return;
  const Interval now = Interval::now();
  bool is_taken = is_sampled && sample(thread, class_of(object), bytes, starts_buffer, now);
  is_taken |= looks_for_leaks && consider_old_object(scope, object, bytes, now.end);
  // A thread that the throttles refuse is ahead of them, and need not ask again at once.
  constexpr uint32_t kMostSkippedTlabs = 64;
  const bool skips = !is_taken && !is_enabled(Type::kObjectAllocationInNewTLAB);
  if (skips) progress.skipped_tlabs = std::min(progress.skipped_tlabs + 4, kMostSkippedTlabs);
  if (is_taken) progress.skipped_tlabs -= progress.skipped_tlabs / 8;
  thread.unrecorded_tlabs = skips ? progress.skipped_tlabs : 0;
}

}  // namespace

void connect_allocation_events(RecorderHooks& hooks) {
  hooks.allocated_slowly = on_slow_allocation;
}

}  // namespace bromo::jfr
