// The initialisation procedure of JVMS 5.5. All classes share one lock, which is held only to
// change a state or to wait for a change.
#include "linker/resolution/initialization.h"

#include <algorithm>

#include "base/log/log.h"
#include "heap/access.h"
#include "linker/classes/dispatch_tables.h"
#include "linker/classes/mirrors.h"
#include "linker/loading/loading.h"
#include "linker/resolution/constant_values.h"
#include "linker/resolution/linking.h"
#include "linker/resolution/resolution.h"
#include "linker/resolution/resolution_outcome.h"
#include "linker/tables/hooks.h"
#include "linker/tables/library_members.h"
#include "linker/tables/load_timer.h"
#include "linker/tables/strings.h"
#include "threads/blocking_mutex.h"
#include "threads/recorder_hooks.h"

namespace bromo::linker {
namespace {

using Shortage = ClassLinkage::Shortage;

constinit Mutex state_mutex;
constinit ConditionVariable state_changed;

// A class whose ClassPrepare event a thread is sending to agents.
struct Announcement {
  const Class* type;
  const Thread* thread;

  bool operator==(const Announcement&) const = default;
};
[[clang::no_destroy]] constinit std::vector<Announcement> announcements;

constinit BootClass error_class{"java/lang/Error"};
constinit BootClass out_of_memory_error{"java/lang/OutOfMemoryError"};
constinit BootClass stack_overflow_error{"java/lang/StackOverflowError"};
BootMethod get_stack_trace{library::throwable_class, "getStackTrace",
                           "()[Ljava/lang/StackTraceElement;"};
BootMethod set_stack_trace{library::throwable_class, "setStackTrace",
                           "([Ljava/lang/StackTraceElement;)V"};
constinit BootClass initializer_error{"java/lang/ExceptionInInitializerError"};
BootMethod error_with_cause{initializer_error, "<init>", "(Ljava/lang/Throwable;)V"};
BootMethod error_with_message{initializer_error, "<init>", "(Ljava/lang/String;)V"};

// Waits for any other thread's attempt. Returns kLinked if this thread is now to initialise the
// class.
ClassState claim(Thread& thread, Class& type) {
  const BlockingLock lock{thread, state_mutex};
  thread.awaited_class = &type;
  const auto holds_it_up = [&](const Announcement& each) {
    return each.type == &type && each.thread != &thread;
  };
  int64_t start = 0;
  while (type.state == ClassState::kInitializing ||
         std::ranges::any_of(announcements, holds_it_up)) {
    if (start == 0) start = recorder_clock();
    lock.wait(state_changed);
  }
  if (start != 0) recorder_hooks.waited_for_initializer(thread, type, start);
  thread.awaited_class = nullptr;
  const ClassState state = type.state;
  if (state == ClassState::kLinked) {
    store_relaxed(type.linkage->initializing_thread, &thread);
    store_release(type.state, ClassState::kInitializing);
  }
  return state;
}

void conclude(Thread& thread, Class& type, ClassState state) {
  const BlockingLock lock{thread, state_mutex};
  store_relaxed(type.linkage->initializing_thread, nullptr);
  store_release(type.state, state);
  state_changed.notify_all();
}

// Depth first. The superclass's interfaces are left to the superclass, even if it has not got to
// them yet.
Throws<void> initialize_interfaces_with_bodies(Thread& thread, const Class& type) {
  const auto initialize = [&](Class* interface) {
    return !interface->linkage->declares_instance_bodies || initialize_class(thread, *interface);
  };
  for (Class* direct : type.interfaces) {
    if (!std::ranges::all_of(direct->linkage->all_interfaces, initialize) || !initialize(direct)) {
      return thread.thrown();
    }
  }
  return {};
}

Throws<void> prepare(Thread& thread, Class& type) {
  announce_subtype(thread, type);
  if (!assign_constant_values(thread, type)) return thread.thrown();
  if (type.is_interface() || type.super == nullptr) return {};
  if (!initialize_class(thread, *type.super)) return thread.thrown();
  return initialize_interfaces_with_bodies(thread, type);
}

Throws<void> run_initializer(Thread& thread, const Class& type) {
  const InitializationTimer timer;
  log(LogTag::kClassInit, "initializing {}", type.name->text());
  if (recorder_is_awake() && !recorder_hooks.class_initializing(thread, type))
    return thread.thrown();
  const auto hook = linker_hooks.class_initializing;
  if (hook != nullptr && !hook(thread, type)) return thread.thrown();
  const Method* initializer = type.linkage->initializer;
  if (initializer != nullptr && !call_java(thread, *initializer, {})) return thread.thrown();
  return {};
}

std::string describe_failure(const Thread& thread, Ref exception) {
  const Ref name =
      thread.current_thread.is_null() ? Ref{} : library::thread_name.get(thread.current_thread);
  return format("Exception {} [in thread \"{}\"]", describe_throwable(exception),
                name.is_null() ? "" : string_to_utf8(name));
}

// Later attempts show a description as their cause: the exception itself could keep anything alive.
Throws<void> remember_failure(Thread& thread, Class& type, Handle exception) {
  const auto message = new_string(thread, describe_failure(thread, exception.peek()));
  if (!message) return message.thrown();
  const auto error = error_with_message.construct(thread, {*message});
  if (!error) return error.thrown();
  const auto trace = get_stack_trace.call(thread, {exception});
  if (!trace || !set_stack_trace.call(thread, {*error, *trace})) return thread.thrown();
  const auto index = add_constant(thread, type, *error);
  if (!index) return index.thrown();
  type.linkage->initialization_error = *index;
  return {};
}

Shortage shortage_behind(Ref exception) {
  if (out_of_memory_error.is_instance(exception)) return Shortage::kHeap;
  return stack_overflow_error.is_instance(exception) ? Shortage::kStack : Shortage::kNone;
}

Thrown fail(Thread& thread, Class& type, bool is_from_initializer) {
  const Handle exception = thread.take_exception();
  if (!remember_failure(thread, type, exception)) {
    thread.pending_exception = {};
    type.linkage->initialization_shortage = shortage_behind(exception.peek());
  }
  conclude(thread, type, ClassState::kFailed);
  if (!is_from_initializer || error_class.is_instance(exception.peek())) {
    return thread.raise(exception);
  }
  const auto error = error_with_cause.construct(thread, {exception});
  return error ? thread.raise(*error) : error.thrown();
}

Handle earlier_failure(Thread& thread, const Class& type) {
  const uint32_t index = type.linkage->initialization_error;
  if (index != 0) return thread.handle(resolved_object(type, index));
  const Shortage shortage = type.linkage->initialization_shortage;
  if (shortage == Shortage::kNone) return {};
  static_cast<void>(shortage == Shortage::kHeap
                        ? thread.raise(Error::kOutOfMemory, "Java heap space")
                        : thread.raise(Error::kStackOverflow));
  return thread.take_exception();
}

Thrown raise_earlier_failure(Thread& thread, const Class& type) {
  return thread.raise_with_message(Error::kNoClassDefFound,
                                   "Could not initialize class " + type.external_name(),
                                   earlier_failure(thread, type));
}

}  // namespace

void become_linked(Thread& thread, Class& type) {
  const auto wins = [&] {
    return compare_and_set(type.state, ClassState::kLoaded, ClassState::kLinked);
  };
  if (load_acquire(tool_hooks.class_prepared) == nullptr) {
    wins();
    return;
  }
  const Announcement own{&type, &thread};
  {
    const BlockingLock lock{thread, state_mutex};
    if (!wins()) return;
    announcements.push_back(own);
  }
  notify_tools(tool_hooks.class_prepared, thread, type);
  const BlockingLock lock{thread, state_mutex};
  std::erase(announcements, own);
  state_changed.notify_all();
}

Throws<void> run_initialization(Thread& thread, Class& type) {
  if (load_relaxed(type.linkage->initializing_thread) == &thread) return {};
  const HandleScope scope{thread};
  mirror_of(thread, type);
  if (!check_recursion_depth(thread) || !link_class(thread, type)) return thread.thrown();

  const ClassState state = claim(thread, type);
  if (state == ClassState::kInitialized) return {};
  if (state == ClassState::kFailed) return raise_earlier_failure(thread, type);
  if (!prepare(thread, type)) return fail(thread, type, false);
  if (!run_initializer(thread, type)) return fail(thread, type, true);
  conclude(thread, type, ClassState::kInitialized);
  return {};
}

}  // namespace bromo::linker
