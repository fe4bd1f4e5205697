#include "layout/frames/held_monitors.h"

#include <algorithm>

namespace bromo {
namespace {

// How many entries of the lock stack belong to the walker's activation. `top` is where they end.
size_t locks_of_activation(const ActivationWalker& activations, size_t top) {
  const Frame& frame = activations.frame();
  if (const Scope* scope = activations.scope()) {
    return std::min(scope->lock_count - elided_locks_of(activations).size(), top);
  }
  const uint32_t mark = frame.header().lock_mark;
  if (frame.kind == FrameKind::kNative && !activations.method().is_synchronized()) return 0;
  return mark == TemplateFrame::kNoLocks ? 0 : top - std::min(top, mark / sizeof(LockEntry));
}

}  // namespace

std::vector<ValueLocation> elided_locks_of(const ActivationWalker& activation) {
  const Scope* scope = activation.scope();
  if (scope == nullptr || scope->lock_count == 0) return {};
  const Frame& frame = activation.frame();
  size_t first = 0;
  for (const Scope* outer = scope; outer->caller != Scope::kOutermost;) {
    outer = &frame.code->scopes[outer->caller];
    first += outer->lock_count;
  }
  std::vector<ValueLocation> objects;
  for (const ElidedLock& lock : SiteDescription::decode(*frame.code, *frame.site).elided_locks) {
    if (lock.position >= first && lock.position < first + scope->lock_count)
      objects.insert(objects.begin(), lock.object);
  }
  return objects;
}

void for_each_held_monitor(const ThreadRecord& thread, FunctionRef<void(HeldMonitor)> visit) {
  size_t top = thread.lock_top - thread.lock_base;
  // An optimized frame already counts the lock that it is waiting for.
  bool counts_awaited_lock =
      !thread.awaited_object.is_null() &&
      std::ranges::count(thread.thawed_locks()[0], thread.awaited_object, &LockEntry::object) == 0;
  int32_t depth = 0;
  // The walk thaws each frame's locks with the frame.
  for (ActivationWalker activations{thread}; top != 0 && !activations.done();
       activations.next(), ++depth) {
    counts_awaited_lock &=
        depth == 0 && activations.scope() != nullptr && activations.scope()->lock_count != 0;
    const size_t surplus = counts_awaited_lock ? 1 : 0;
    for (size_t left = locks_of_activation(activations, top + surplus); left > surplus; --left) {
      const Ref object = thread.lock_base[--top].object;
      if (object != thread.awaited_object) visit({object, depth});
    }
  }
  for (const Ref object : thread.jni_locks) {
    if (object != thread.awaited_object) visit({object, -1});
  }
}

}  // namespace bromo
