#include "runtime/entries/thread_lifecycle.h"

#include <link.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <algorithm>

#include "base/options/options.h"
#include "base/os/os_thread.h"
#include "heap/access.h"
#include "heap/roots/root_table.h"
#include "heap/space/memory_limit.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"
#include "runtime/hooks.h"
#include "runtime/monitors/monitors.h"
#include "runtime/threads/java_threads.h"
#include "threads/recorder_hooks.h"
#include "threads/safepoint.h"

namespace bromo::runtime {
namespace {

using linker::BootClass;
using linker::BootField;
using linker::BootMethod;

BootMethod thread_constructor{library::thread_class, "<init>",
                              "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
BootMethod unnamed_thread_constructor{library::thread_class, "<init>",
                                      "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V"};
BootMethod thread_run{library::thread_class, "run", "()V"};
BootMethod thread_exit{library::thread_class, "exit", "()V"};
BootMethod dispatch_uncaught{library::thread_class, "dispatchUncaughtException",
                             "(Ljava/lang/Throwable;)V"};
BootField stack_size_field{library::thread_holder_class, "stackSize"};
constinit BootClass group_class{"java/lang/ThreadGroup"};
BootMethod root_group_constructor{group_class, "<init>", "()V"};
BootMethod group_constructor{group_class, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
constinit heap::GlobalRoot system_group;
constinit heap::GlobalRoot main_group;

// Grows the kernel's futex hash table with the number of threads. Each wake-up searches one chain
// of that table. Since Linux 6.17 the table is the process's own, and is sized by the processors:
// 16 chains on a small machine, however many threads sleep. An older kernel refuses the call, and
// has a larger table.
void fit_futex_table(Thread& thread) {
  constexpr int kFutexHash = 78;  // PR_FUTEX_HASH, which older headers lack.
  constexpr unsigned long kSetSlots = 1;
  static constinit int32_t next_step = 256;
  const int32_t step = load_relaxed(next_step);
  if (thread_counts().live < step || !compare_and_set(next_step, step, 8 * step)) return;
  const BlockedScope blocked{thread};
  prctl(kFutexHash, kSetSlots, 4UL * step, 0UL, 0UL);
}

// The parent attaches the child, which waits for that and then deletes the request.
struct StartRequest {
  void (*body)(Thread&);
  Thread* child = nullptr;
  uint32_t is_ready = 0;  // A futex.
};

void run_java_thread(Thread& thread) {
  // An exception stays pending, to be reported as uncaught.
  static_cast<void>(thread_run.call(thread, {thread.handle(thread.carrier_thread)}));
}

void* thread_main(void* argument) {
  auto* request = static_cast<StartRequest*>(argument);
  while (load_acquire(request->is_ready) == 0) os::futex_wait(request->is_ready, 0);
  Thread& thread = *request->child;
  const auto body = request->body;
  delete request;

  thread.become_current();
  fit_futex_table(thread);
  set_native_thread_name(thread, thread_name_of(thread.carrier_thread));
  notify_recorder(recorder_hooks.thread_started, thread, false);
  notify_tools(tool_hooks.thread_started, thread);
  body(thread);
  detach_java_thread(thread);
  return nullptr;
}

// The C library takes the thread-local variables of the program and its libraries out of each
// stack.
size_t thread_local_bytes() {
  static const size_t bytes = [] {
    size_t sum = 0;
    dl_iterate_phdr(
        [](dl_phdr_info* object, size_t, void* total) {
          for (const auto& segment : std::span{object->dlpi_phdr, object->dlpi_phnum}) {
            if (segment.p_type == PT_TLS) *static_cast<size_t*>(total) += segment.p_memsz;
          }
          return 0;
        },
        &sum);
    return sum;
  }();
  return bytes;
}

size_t stack_bytes_for(Ref java_thread) {
  constexpr size_t kSmallestBytes = 64 * kKiB;
  constexpr size_t kLargestBytes = 64 * kGiB;
  const int64_t requested = stack_size_field.at<int64_t>(holder_of(java_thread));
  const size_t bytes = requested > 0 ? requested : options().thread_stack_bytes;
  return align_up(std::clamp(bytes, kSmallestBytes, kLargestBytes) + thread_local_bytes(),
                  os::page_bytes()) +
         Thread::kStackMarginBytes;
}

Throws<void> launch(Thread& thread, Handle java_thread, void (*body)(Thread&)) {
  auto request = std::make_unique<StartRequest>(StartRequest{body});
  const size_t stack_bytes = stack_bytes_for(java_thread.peek());
  constexpr size_t kUsualBytes = 64 * kKiB;  // What a thread touches of its stack and its records.
  std::optional<pthread_t> child;
  if (heap::make_room_outside_heap(thread, kUsualBytes)) {
    const BlockedScope blocked{thread};
    child = os::start_thread(stack_bytes, thread_main, request.get());
  }
  if (!child) {
    return thread.raise(Error::kOutOfMemory,
                        "unable to create native thread: possibly out of memory or "
                        "process/resource limits reached");
  }
  {
    const ThreadListScope list{thread};
    request->child = &Thread::attach_child(*child);
    bind(*request->child, java_thread);
    become_runnable(*request->child);
  }
  notify_recorder(recorder_hooks.thread_launched, thread, java_thread);
  // The word may be freed before the wake, which can then only cause a spurious wake-up elsewhere.
  uint32_t& is_ready = request.release()->is_ready;
  store_release(is_ready, 1);
  os::futex_wake_all(is_ready);
  return {};
}

Throws<void> construct_current_thread(Thread& thread, Handle java_thread, const char* name,
                                      Handle group) {
  Handle name_string;
  if (name != nullptr) {
    const auto string = linker::new_string(thread, name);
    if (!string) return string.thrown();
    name_string = *string;
  }
  BootMethod& chosen = name != nullptr ? thread_constructor : unnamed_thread_constructor;
  const auto constructor = chosen.load(thread);
  if (!constructor) return constructor.thrown();
  const auto done = call_java(thread, **constructor, {java_thread, group, name_string});
  if (!done) return done.thrown();
  return {};
}

void report_uncaught(Thread& thread, Handle java_thread) {
  if (dispatch_uncaught.call(thread, {java_thread, thread.take_exception()})) return;
  const Handle failure = thread.take_exception();
  print(stderr, "\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
        heap::type_of(failure).external_name(), thread_name_of(java_thread.peek()));
}

}  // namespace

Throws<void> start_thread(Thread& thread, Handle java_thread) {
  if (status_of(java_thread.peek()) != JavaThreadStatus::kNew) {
    return thread.raise(Error::kIllegalThreadState);
  }
  return launch(thread, java_thread, run_java_thread);
}

Throws<void> start_service_thread(Thread& thread, std::string_view name, void (*body)(Thread&)) {
  const auto name_string = linker::new_string(thread, name);
  if (!name_string) return name_string.thrown();
  const auto java_thread = thread_constructor.construct(thread, {system_group.get(), *name_string});
  if (!java_thread) return java_thread.thrown();
  constexpr int32_t kServicePriority = 9;
  set_priority(java_thread->peek(), kServicePriority);
  return start_daemon_thread(thread, *java_thread, body);
}

Throws<void> start_daemon_thread(Thread& thread, Handle java_thread, void (*body)(Thread&)) {
  library::thread_holder_daemon.at<bool>(holder_of(java_thread.peek())) = true;
  return launch(thread, java_thread, body);
}

Throws<void> create_main_thread(Thread& thread) {
  const auto root = root_group_constructor.construct(thread);
  if (!root) return root.thrown();
  system_group.set(*root);
  const auto name = linker::new_string(thread, "main");
  if (!name) return name.thrown();
  const auto group = group_constructor.construct(thread, {*root, *name});
  if (!group) return group.thrown();
  main_group.set(*group);
  return attach_java_thread(thread, "main", *group, false);
}

Throws<void> attach_java_thread(Thread& thread, const char* name, Handle group, bool is_daemon) {
  const HandleScope scope{thread};
  const auto java_thread = library::thread_class.allocate(thread);
  if (!java_thread) return java_thread.thrown();
  // The constructor recognises an attachment by finding that it is the current thread.
  bind(thread, *java_thread);
  const auto constructed = construct_current_thread(thread, *java_thread, name,
                                                    group.is_null() ? main_group.get() : group);
  if (!constructed) {
    unbind(thread);
    return constructed;
  }
  library::thread_holder_daemon.at<bool>(holder_of(java_thread->peek())) = is_daemon;
  become_runnable(thread);
  notify_recorder(recorder_hooks.thread_started, thread, true);
  notify_tools(tool_hooks.thread_started, thread);
  return {};
}

void detach_java_thread(Thread& thread) {
  const Handle java_thread = thread.handle(thread.carrier_thread);
  if (thread.has_exception()) report_uncaught(thread, java_thread);
  if (!thread_exit.call(thread, {java_thread})) thread.take_exception();
  notify_tools(tool_hooks.thread_ending, thread);
  notify_recorder(recorder_hooks.thread_ending, thread);
  release_jni_monitors(thread);
  {
    const MonitorScope locked{thread, java_thread};
    set_status(java_thread.peek(), JavaThreadStatus::kTerminated);
    unbind(thread);
    count_end(thread);
    BROMO_CHECK(notify_monitor(thread, java_thread, true));
  }
  notify_tools(tool_hooks.thread_ended, thread);
  runtime_hooks.thread_exiting(thread);
  thread.detach();
}

}  // namespace bromo::runtime
