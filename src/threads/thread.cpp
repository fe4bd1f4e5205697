#include "threads/thread.h"

#include <algorithm>

#include "base/os/os.h"
#include "layout/frames/frame_walker.h"
#include "threads/stubs.h"
#include "threads/tool_hooks.h"

namespace bromo {

Stubs stubs;
Hooks hooks;
ToolHooks tool_hooks;

constinit thread_local Thread* Thread::current_ = nullptr;

namespace {

enum ParkerState : uint32_t { kEmpty, kGranted, kSleeping };

bool take_permit(uint32_t& state, int64_t deadline, os::Clock clock) {
  const auto now = clock == os::Clock::kWall ? os::wall_clock_nanos : os::monotonic_nanos;
  if (compare_and_set(state, kEmpty, kSleeping)) {
    while (load_relaxed(state) == kSleeping && (deadline == os::kNoDeadline || now() < deadline)) {
      os::futex_wait(state, kSleeping, deadline, clock);
    }
  }
  return atomic_exchange(state, kEmpty) == kGranted;
}

}  // namespace

bool Parker::park(int64_t deadline) { return take_permit(state_, deadline, os::Clock::kMonotonic); }

bool Parker::park_until_wall_time(int64_t nanos_since_epoch) {
  return take_permit(state_, nanos_since_epoch, os::Clock::kWall);
}

bool Parker::try_take() {
  return load_relaxed(state_) == kGranted && atomic_exchange(state_, kEmpty) == kGranted;
}

void Parker::unpark() {
  if (atomic_exchange(state_, kGranted) == kSleeping) os::futex_wake_all(state_);
}

const char* class_name_of(Error error) {
#define BROMO_ERROR_CLASS(name, class_name) class_name,
  static constexpr const char* kNames[] = {BROMO_ERRORS(BROMO_ERROR_CLASS)};
#undef BROMO_ERROR_CLASS
  return kNames[raw(error)];
}

Thrown Thread::raise(Error error) {
  hooks.raise(*this, error, nullptr, {});
  return thrown();
}

Thrown Thread::raise_with_message(Error error, const std::string& message, Handle cause) {
  hooks.raise(*this, error, &message, cause);
  return thrown();
}

void Thread::serve_tools(bool may_throw) { tool_hooks.tool_request(*this, may_throw); }

void Thread::enlarge_lock_stack(size_t added) {
  const size_t depth = lock_depth();
  const size_t capacity = std::max(2 * depth, depth + added);
  LockEntry* larger = new LockEntry[capacity + 1]{} + 1;
  std::copy(lock_base, lock_top, larger);
  delete[] (lock_base - 1);
  lock_base = larger;
  lock_top = larger + depth;
  lock_limit = larger + capacity;
}

void Thread::visit_roots_outside_frames(FunctionRef<void(Ref&)> visit) {
  for (Ref* field : {&pending_exception, &current_thread, &carrier_thread, &scoped_value_cache,
                     &awaited_object, &frozen_locks.chunk}) {
    visit(*field);
  }
  for_each_handle_run(first_handles, handle_top, [&](std::span<Ref> run) {
    for (Ref& slot : run) visit(slot);
  });
  for (const std::span<LockEntry> run : thawed_locks()) {
    for (LockEntry& lock : run) visit(lock.object);
  }
  for (Ref& lock : jni_locks) visit(lock);
}

void Thread::visit_roots(FunctionRef<void(Ref&)> visit) {
  visit_roots_outside_frames(visit);
  for (FrameWalker frames{*this, FrozenFrames::kSkip}; !frames.done(); frames.next()) {
    visit_references(frames.frame(), visit);
  }
}

}  // namespace bromo
