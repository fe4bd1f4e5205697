#include "api/jvmti/core/deferred_events.h"

#include <unordered_set>

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/events.h"
#include "api/jvmti/core/held_value.h"
#include "api/jvmti/core/hooks.h"
#include "api/jvmti/core/tags.h"
#include "base/os/os.h"
#include "heap/access.h"
#include "heap/heap.h"
#include "layout/code/code.h"
#include "runtime/entries/thread_lifecycle.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

using Callbacks = jvmtiEventCallbacks;

// The code itself may be gone by the time that the event is posted.
struct CodeEvent {
  jvmtiEvent kind;
  const void* start;
  jint size = 0;
  jmethodID method = nullptr;
  std::string name{};
  std::vector<jvmtiAddrLocationMap> locations{};
  HeldValue mirror{};  // Keeps `method` valid.
};

struct EventQueue {
  Mutex mutex;
  std::vector<CodeEvent> events;
  std::unordered_set<const void*> announced;  // The code whose unloading is worth an event.
  std::vector<std::string> unloaded_classes;

  // While there are any, the event thread leaves ObjectFree to them. They could not wait for it
  // instead: its callback may need a raw monitor that they hold.
  int32_t forced_collections = 0;
  bool has_thread = false;
  Parker arrival;
};

EventQueue& event_queue() {
  static auto* const instance = new EventQueue;
  return *instance;
}

// The caller holds the event queue's lock. Returns nullopt if the code's class is dying.
std::optional<CodeEvent> describe(const Code& code) {
  CodeEvent event{JVMTI_EVENT_DYNAMIC_CODE_GENERATED, code.instructions.data(),
                  static_cast<jint>(code.instructions.size())};
  if (code.method == nullptr) {
    event.name = code.display_name();
    return event;
  }
  event.mirror = HeldValue{heap::mirror_if_alive(code.method->keeper())};
  if (!event.mirror.is_object()) return {};
  event.kind = JVMTI_EVENT_COMPILED_METHOD_LOAD;
  event.method = method_id(*code.method);
  for (const Site& site : code.sites) {
    const Scope* scope = &code.scopes[site.scope];
    while (scope->caller != Scope::kOutermost) scope = &code.scopes[scope->caller];
    event.locations.push_back({&code.instructions[site.pc_offset], scope->bci});
  }
  event_queue().announced.insert(event.start);
  return event;
}

// Posts to the environment `only`, or to all if that is null.
void post_code_event(Thread& thread, const CodeEvent& event, const Environment* only = nullptr) {
  const auto send = [&](auto slot, auto... arguments) {
    for_each_listener(thread, slot, [&](Environment& env, auto callback) {
      if (only == nullptr || only == &env) call_agent(thread, callback, &env, arguments...);
    });
  };
  if (event.kind == JVMTI_EVENT_DYNAMIC_CODE_GENERATED) {
    send(&Callbacks::DynamicCodeGenerated, event.name.c_str(), event.start, event.size);
  } else if (event.kind == JVMTI_EVENT_COMPILED_METHOD_UNLOAD) {
    send(&Callbacks::CompiledMethodUnload, event.method, event.start);
  } else {
    send(&Callbacks::CompiledMethodLoad, event.method, event.size, event.start,
         static_cast<jint>(event.locations.size()), event.locations.data(), nullptr);
  }
}

void post_code_events(Thread& thread) {
  std::vector<CodeEvent> events;
  {
    const MutexLock lock{event_queue().mutex};
    events.swap(event_queue().events);
  }
  for (const CodeEvent& event : events) post_code_event(thread, event);
}

void post_unloaded_classes(Thread& thread) {
  std::vector<std::string> names;
  {
    const MutexLock lock{event_queue().mutex};
    names.swap(event_queue().unloaded_classes);
  }
  for (const std::string& name : names)
    post_extension<const char*>(thread, kClassUnloadEvent, name.c_str());
}

bool wants_freed_tags(Thread& thread, Environment& env) {
  return load_relaxed(env.callbacks.ObjectFree) != nullptr &&
         is_enabled(env, thread, JVMTI_EVENT_OBJECT_FREE);
}

// False if none is queued.
bool post_one_freed_tag(Thread& thread, Environment& env) {
  const auto callback = load_relaxed(env.callbacks.ObjectFree);
  const std::optional<jlong> tag = env.tags->take_freed();
  if (tag && callback != nullptr) call_agent(thread, callback, &env, *tag);
  return tag.has_value();
}

void post_freed_tags_unless_forced(Thread& thread) {
  const bool have_died = have_tagged_objects_died();
  for_each_environment([&](Environment& env) {
    if (!wants_freed_tags(thread, env)) return;
    if (have_died) env.tags->find_freed();
    while (load_acquire(event_queue().forced_collections) == 0 && post_one_freed_tag(thread, env)) {
    }
  });
}

void post_all_freed_tags(Thread& thread) {
  for_each_environment([&](Environment& env) { post_freed_tags(thread, env); });
}

void serve(Thread& thread) {
  for (;;) {
    post_code_events(thread);
    post_unloaded_classes(thread);
    post_freed_tags_unless_forced(thread);
    const BlockedScope blocked{thread};
    event_queue().arrival.park(os::kNoDeadline);
  }
}

// The thread that collects stays running, which is why these callbacks may call so little.
void post_in_collection(CallbackSlot<void(jvmtiEnv*)> slot) {
  for_each_environment([&](Environment& env) {
    if ((env.global_events & deliverable_events(env) & bit(event_of(slot))) != 0)
      (env.callbacks.*slot)(&env);
  });
}

// The world is stopped, so no code comes or goes.
std::vector<CodeEvent> describe_all_code(bool of_methods) {
  std::vector<CodeEvent> events;
  const MutexLock lock{event_queue().mutex};
  for (Address pc = address_space.code_space;
       pc < address_space.code_space + committed_bytes(Space::kCode);) {
    const Code* code = code_at(pc);
    pc = code == nullptr ? pc + (1 << kCodeGranuleShift)
                         : align_up(address_of(code) + code->block_bytes, 1 << kCodeGranuleShift);
    if (code == nullptr || (code->method != nullptr) != of_methods) continue;
    if (std::optional<CodeEvent> event = describe(*code)) events.push_back(std::move(*event));
  }
  return events;
}

jvmtiError generate_events(Call& call, jint kind) {
  const bool of_methods = kind == JVMTI_EVENT_COMPILED_METHOD_LOAD;
  if (!of_methods && kind != JVMTI_EVENT_DYNAMIC_CODE_GENERATED)
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (of_methods && !call.env.has(Can::kSeeCompiledMethods))
    return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  const std::vector<CodeEvent> events = [&] {
    const WorldStop stop{call.thread(), "list code"};
    return describe_all_code(of_methods);
  }();
  for (const CodeEvent& event : events) post_code_event(call.thread(), event, &call.env);
  return JVMTI_ERROR_NONE;
}

}  // namespace

void start_deferred_events(Thread& thread) {
  constexpr EventSet kDeferred = bit(kClassUnloadEvent) | bit(JVMTI_EVENT_OBJECT_FREE) |
                                 bit(JVMTI_EVENT_COMPILED_METHOD_LOAD) |
                                 bit(JVMTI_EVENT_COMPILED_METHOD_UNLOAD) |
                                 bit(JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
  if ((wanted_events() & kDeferred) == 0 || vm_phase() != Phase::kLive ||
      atomic_exchange(event_queue().has_thread, true))
    return;
  if (runtime::start_service_thread(thread, "Agent Events", serve)) return;
  thread.pending_exception = {};
  store_release(event_queue().has_thread, false);
}

void post_deferred_events(Thread& thread) {
  post_code_events(thread);
  post_unloaded_classes(thread);
  post_all_freed_tags(thread);
}

void post_freed_tags(Thread& thread, Environment& env) {
  if (!wants_freed_tags(thread, env)) return;
  env.tags->find_freed();
  while (post_one_freed_tag(thread, env)) {
  }
}

void collect_and_post_freed_tags(Thread& thread) {
  fetch_add(event_queue().forced_collections, 1);
  heap::collect(thread, heap::Cause::kExplicit);
  post_all_freed_tags(thread);
  fetch_add(event_queue().forced_collections, -1);
  event_queue().arrival.unpark();
}

void on_collection_started() { post_in_collection(&Callbacks::GarbageCollectionStart); }

void on_collection_finished() {
  post_in_collection(&Callbacks::GarbageCollectionFinish);

  event_queue().arrival.unpark();
}

void on_class_unloading(const Class& type) {
  const MutexLock lock{event_queue().mutex};
  event_queue().unloaded_classes.emplace_back(type.name->text());
  event_queue().arrival.unpark();
}

void on_code_installed(const Code& code) {
  const MutexLock lock{event_queue().mutex};
  if (std::optional<CodeEvent> event = describe(code))
    event_queue().events.push_back(std::move(*event));
  event_queue().arrival.unpark();
}

void on_code_freed(const Code& code) {
  const MutexLock lock{event_queue().mutex};
  if (event_queue().announced.erase(code.instructions.data()) == 0) return;
  event_queue().events.push_back(
      {JVMTI_EVENT_COMPILED_METHOD_UNLOAD, code.instructions.data(), 0, method_id(*code.method)});
  event_queue().arrival.unpark();
}

void add_code_event_functions(FunctionTable& table) {
  offer<generate_events>(table.GenerateEvents);
}

}  // namespace bromo::jvmti
