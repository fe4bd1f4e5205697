// Closing a shared arena while other threads may be using its memory.
//
// The session is already marked closed, so an access that starts now fails its check. Two kinds of
// thread can still touch the memory: one inside a @Scoped method, past the check; and one in
// optimized code that hoisted the check. The first is waited for, and the second deoptimized.
#include <algorithm>
#include <vector>

#include "api/entry.h"
#include "api/jdk/vm_natives.h"
#include "base/os.h"
#include "code/installer.h"
#include "layout/frame_walker.h"
#include "threads/safepoint.h"

namespace bromo::api {
namespace {

bool is_in_scoped_method(const Thread& thread) {
  for (ActivationWalker activations{thread}; !activations.done(); activations.next()) {
    if (activations.method().is_scoped) return true;
  }
  return false;
}

// Only the newest frame matters: a check is never hoisted across a call.
void invalidate_hoisted_checks(const Thread& thread) {
  const FrameWalker frames{thread};
  if (frames.done() || frames.frame().kind != FrameKind::kOptimized) return;
  Code& code = *frames.frame().code;
  const auto is_scoped = [](const Scope& scope) { return scope.method->is_scoped; };
  if (std::any_of(code.scopes.begin(), code.scopes.end(), is_scoped)) code::invalidate(code);
}

// Each thread has to be seen outside a scoped method once. `suspects` is null the first time.
std::vector<const Thread*> find_accessors(Thread& self,
                                          const std::vector<const Thread*>* suspects) {
  const WorldStop stop{self, "closing a shared arena"};
  std::vector<const Thread*> accessors;
  for (const Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    if (thread == &self) continue;
    if (suspects != nullptr && std::count(suspects->begin(), suspects->end(), thread) == 0)
      continue;
    invalidate_hoisted_checks(*thread);
    if (is_in_scoped_method(*thread)) accessors.push_back(thread);
  }
  return accessors;
}

void close_scope(JNIEnv* env, jobject /*access*/, jobject /*session*/, jobject /*error*/) {
  constexpr int64_t kRetryNanos = 50'000;
  enter(env, [](Thread& thread) {
    for (auto accessors = find_accessors(thread, nullptr); !accessors.empty();
         accessors = find_accessors(thread, &accessors)) {
      const BlockedScope blocked{thread};
      thread.wakeup.park(os::deadline_after(kRetryNanos));
    }
  });
}

}  // namespace

VmNatives scoped_memory_natives() {
  static const VmNative table[] = {{"closeScope0", close_scope}};
  return table;
}

}  // namespace bromo::api
