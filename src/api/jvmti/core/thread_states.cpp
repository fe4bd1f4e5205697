#include "api/jvmti/core/thread_states.h"

#include <unordered_map>

#include "runtime/threads/java_threads.h"
#include "runtime/threads/virtual_threads.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

struct TableEntry {
  JavaThreadState state;
  bool is_virtual;
};

constinit Mutex mutex;
bool has_singled_out = false;

// By thread id.
std::unordered_map<int64_t, TableEntry>& states() {
  static auto* const table = new std::unordered_map<int64_t, TableEntry>;
  return *table;
}

}  // namespace

const Subscription* JavaThreadState::find_subscription(const Environment& env) const {
  const auto found = std::ranges::find(subscriptions, &env, &Subscription::env);
  return found == subscriptions.end() ? nullptr : &*found;
}

Subscription& JavaThreadState::subscription(const Environment& env) {
  const auto found = std::ranges::find(subscriptions, &env, &Subscription::env);
  return found == subscriptions.end() ? subscriptions.emplace_back(Subscription{&env}) : *found;
}

// A thread stops being alive before it forgets its state, so no state is made too late.
LockedState::LockedState(Ref java_thread, Mode mode) : lock_{mutex} {
  if (java_thread.is_null()) return;
  if (mode == kCreate) store_relaxed(has_singled_out, true);
  const int64_t id = runtime::thread_id_of(java_thread);
  if (const auto found = states().find(id); found != states().end()) {
    state_ = &found->second.state;
  } else if (mode != kFind && is_alive(java_thread)) {
    state_ = &states().emplace(id, TableEntry{{}, is_virtual(java_thread)}).first->second.state;
  }
}

bool has_per_thread_requests() { return load_relaxed(has_singled_out); }

void for_each_thread_state(FunctionRef<void(JavaThreadState&, bool)> visit) {
  const MutexLock lock{mutex};
  for (auto& [id, entry] : states()) visit(entry.state, entry.is_virtual);
}

void forget_thread_state(Ref java_thread) {
  const MutexLock lock{mutex};
  states().erase(runtime::thread_id_of(java_thread));
}

void forget_in_thread_states(const Environment& env) {
  for_each_thread_state([&](JavaThreadState& state, bool /*is_virtual*/) {
    std::erase_if(state.subscriptions, [&](const Subscription& each) { return each.env == &env; });
  });
}

bool is_virtual(Ref java_thread) { return runtime::is_virtual_thread(java_thread); }

jint status_bits(Ref java_thread) {
  return raw(is_virtual(java_thread) ? runtime::virtual_status_of(java_thread)
                                     : runtime::status_of(java_thread));
}

bool is_switching(const Thread& thread) {
  return thread.tool_state != nullptr && thread.tool_state->is_switching;
}

Thread* executor_of(Ref java_thread) {
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    if (thread->current_thread == java_thread) return is_switching(*thread) ? nullptr : thread;
  }
  return nullptr;
}

int32_t height_of(ActivationWalker activation) {
  int32_t height = 0;
  for (; !activation.done(); activation.next()) ++height;
  return height;
}

bool is_suspended(Ref java_thread) {
  const bool by_default = suspends_virtual_threads && is_virtual(java_thread);
  if (!has_per_thread_requests()) return by_default;
  const LockedState state{java_thread};
  return state ? state->is_suspended.value_or(by_default) : by_default;
}

}  // namespace bromo::jvmti
