// What can be asked about a thread, its storage, and threads that run an agent's code.
#include <unordered_map>

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/events.h"
#include "api/jvmti/core/thread_states.h"
#include "api/jvmti/inspection/threads.h"
#include "linker/tables/library_members.h"
#include "runtime/entries/thread_lifecycle.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

using linker::BootClass;
using linker::BootField;

BootField context_loader_field{library::thread_class, "contextClassLoader"};
BootField group_field{library::thread_holder_class, "group"};
constinit BootClass constants_class{"java/lang/Thread$Constants"};
BootField virtual_group_field{constants_class, "VTHREAD_GROUP"};

struct AgentTask {
  Environment* env;
  jvmtiStartFunction function;
  void* argument;
};

constinit Mutex tasks_mutex;

// The tasks of the agent threads that are starting, by thread id.
std::unordered_map<int64_t, AgentTask>& tasks() {
  static auto* const table = new std::unordered_map<int64_t, AgentTask>;
  return *table;
}

AgentTask take_task(Ref java_thread) {
  const MutexLock lock{tasks_mutex};
  return tasks().extract(runtime::thread_id_of(java_thread)).mapped();
}

void run_task(Thread& thread) {
  const AgentTask task = take_task(thread.current_thread);
  call_agent(thread, task.function, task.env, jni::env_of(thread), task.argument);
}

jvmtiError run_agent_thread(Call& call, NamedThread target, jvmtiStartFunction function,
                            const void* argument, jint priority) {
  if (function == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (is_virtual(target.peek())) return JVMTI_ERROR_UNSUPPORTED_OPERATION;
  if (priority < JVMTI_THREAD_MIN_PRIORITY || priority > JVMTI_THREAD_MAX_PRIORITY)
    return JVMTI_ERROR_INVALID_PRIORITY;
  if (status_bits(target.peek()) != 0) return JVMTI_ERROR_INVALID_THREAD;

  runtime::set_priority(target.peek(), priority);
  {
    const MutexLock lock{tasks_mutex};
    tasks()[runtime::thread_id_of(target.peek())] = {&call.env, function,
                                                     const_cast<void*>(argument)};
  }
  if (runtime::start_daemon_thread(call.thread(), target, run_task)) return JVMTI_ERROR_NONE;
  take_task(target.peek());
  return JVMTI_ERROR_OUT_OF_MEMORY;
}

jvmtiError get_state(Call& /*call*/, JavaThread target, jint& state) {
  state = state_bits(target.peek());
  return JVMTI_ERROR_NONE;
}

jvmtiError get_current(Call& call, jthread& result) {
  call.give(result, call.thread().current_thread);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_all(Call& call, jint& count, jthread*& threads) {
  call.give_all(platform_threads(call.thread()), count, threads);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_info(Call& call, JavaThread target, jvmtiThreadInfo& info) {
  const Ref object = target.peek();
  const Ref holder = library::thread_holder.get(object);
  info.name = copy_text(runtime::thread_name_of(object));
  info.priority =
      holder.is_null() ? jint{JVMTI_THREAD_NORM_PRIORITY} : runtime::priority_of(object);
  info.is_daemon = holder.is_null() || library::thread_holder_daemon.at<bool>(holder);
  call.give(info.thread_group, group_of(object));
  call.give(info.context_class_loader, context_loader_field.get(object));
  return JVMTI_ERROR_NONE;
}

jvmtiError get_storage(Call& call, JavaThread target, void*& data) {
  if (target.peek() != call.thread().current_thread && !is_alive(target.peek()))
    return JVMTI_ERROR_THREAD_NOT_ALIVE;
  const LockedState state{target.peek()};
  const Subscription* subscription = state ? state->find_subscription(call.env) : nullptr;
  data = subscription == nullptr ? nullptr : const_cast<void*>(subscription->storage);
  return JVMTI_ERROR_NONE;
}

jvmtiError set_storage(Call& call, JavaThread target, const void* data) {
  const LockedState state{target.peek(), LockedState::kCreateForStorage};
  if (!state || !is_alive(target.peek())) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  state->subscription(call.env).storage = data;
  return JVMTI_ERROR_NONE;
}

}  // namespace

std::vector<Handle> platform_threads(Thread& self) {
  std::vector<Handle> threads;
  const ThreadListScope list{self};
  for (const Thread* each = first_thread(); each != nullptr; each = each->next) {
    if (runtime::is_platform_thread(*each)) threads.push_back(self.handle(each->carrier_thread));
  }
  std::ranges::reverse(threads);
  return threads;
}

Ref group_of(Ref java_thread) {
  if (status_bits(java_thread) == JVMTI_THREAD_STATE_TERMINATED) return {};
  if (is_virtual(java_thread)) {
    return constants_class.if_loaded() == nullptr
               ? Ref{}
               : virtual_group_field.get(virtual_group_field.statics());
  }
  const Ref holder = library::thread_holder.get(java_thread);
  return holder.is_null() ? Ref{} : group_field.get(holder);
}

jint state_bits(Ref java_thread) {
  jint state = status_bits(java_thread);
  if ((state & JVMTI_THREAD_STATE_ALIVE) == 0) return state;
  // A thread's memory is never freed, so a stale answer is the worst that can come of this. A
  // virtual thread has no Thread behind it, and as on HotSpot is never said to be in native code.
  if (const Thread* thread = runtime::thread_behind(java_thread)) {
    if (load_relaxed(thread->current_thread) != java_thread) {
      // It waits for the virtual thread that it carries.
      state = JVMTI_JAVA_LANG_THREAD_STATE_WAITING;
    } else if ((state & JVMTI_THREAD_STATE_RUNNABLE) != 0 &&
               load_relaxed(thread->state) == ThreadState::kNative) {
      state |= JVMTI_THREAD_STATE_IN_NATIVE;
    }
  }
  if (is_suspended(java_thread)) state |= JVMTI_THREAD_STATE_SUSPENDED;
  if (load_relaxed(library::thread_interrupted.at<bool>(java_thread)))
    state |= JVMTI_THREAD_STATE_INTERRUPTED;
  return state;
}

void add_thread_functions(FunctionTable& table) {
  offer<get_state>(table.GetThreadState);
  offer<get_current, During::kStartOrLive>(table.GetCurrentThread);
  offer<get_all>(table.GetAllThreads);
  offer<get_info>(table.GetThreadInfo);
  offer<run_agent_thread>(table.RunAgentThread);
  offer<get_storage, During::kStartOrLive>(table.GetThreadLocalStorage);
  offer<set_storage, During::kStartOrLive>(table.SetThreadLocalStorage);
}

}  // namespace bromo::jvmti
