// Closing a shared arena while other threads may be using its memory.
//
// The session is already marked closed, so an access that starts now fails its check. Two kinds of
// thread can still touch the memory: one inside a @Scoped method of this session, past the check;
// and one in optimized code that hoisted the check. The closing thread waits for the first kind,
// and deoptimizes the second.
#include <algorithm>
#include <vector>

#include "api/entry.h"
#include "api/jdk/vm_natives.h"
#include "base/os/os.h"
#include "code/installer.h"
#include "layout/frames/activation_values.h"
#include "threads/safepoint.h"

namespace bromo::api {
namespace {

// A scoped method holds its session in a local until it ends, for a reachability fence.
bool is_accessing(const Thread& thread, Ref session) {
  for (ActivationWalker each{FrameWalker{thread, FrozenFrames::kSkip}}; !each.done(); each.next()) {
    if (!each.method().is_scoped) continue;
    for (const SlotValue& local :
         values_of_activation(each.frame(), each.scope(), each.method().max_locals)) {
      if (local.is_reference && static_cast<uint32_t>(local.bits) == session.bits()) return true;
    }
  }
  return false;
}

// Only the newest frame matters: a check is never hoisted across a call.
void invalidate_hoisted_checks(const Thread& thread) {
  const FrameWalker frames{thread, FrozenFrames::kSkip};
  if (frames.done() || frames.frame().kind != FrameKind::kOptimized) return;
  Code& code = *frames.frame().code;
  const auto is_scoped = [](const Scope& scope) { return scope.method->is_scoped; };
  if (std::any_of(code.scopes.begin(), code.scopes.end(), is_scoped)) code::invalidate(code);
}

std::vector<const Thread*> find_accessors(Thread& self, Handle session) {
  const WorldStop stop{self, "closing a shared arena"};
  std::vector<const Thread*> accessors;
  for (const Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    if (thread == &self) continue;
    invalidate_hoisted_checks(*thread);
    if (is_accessing(*thread, session.peek())) accessors.push_back(thread);
  }
  return accessors;
}

bool is_still_accessing(Thread& self, const Thread* accessor, Handle session) {
  const ThreadListScope list{self};
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    if (thread != accessor) continue;
    const ThreadStop stop{self, *thread};
    return is_accessing(*thread, session.peek());
  }
  return false;
}

void close_scope(JNIEnv* env, jobject /*access*/, jobject session, jobject /*error*/) {
  constexpr int64_t kRetryNanos = 50'000;
  enter(env, [&](Thread& thread) {
    for (const Thread* accessor : find_accessors(thread, handle_of(session))) {
      while (is_still_accessing(thread, accessor, handle_of(session))) {
        const BlockedScope blocked{thread};
        thread.wakeup.park(os::deadline_after(kRetryNanos));
      }
    }
  });
}

}  // namespace

VmNatives scoped_memory_natives() {
  static const VmNative table[] = {{"closeScope0", close_scope}};
  return table;
}

}  // namespace bromo::api
