#include "api/jfr/module/event_classes.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "api/jfr/store/event.h"
#include "api/jfr/store/library.h"
#include "api/jfr/store/log.h"
#include "api/jvmti/instrumentation/redefinition.h"
#include "classfile/event_members.h"
#include "heap/access.h"
#include "linker/classes/members.h"
#include "linker/loaders/loaders.h"
#include "linker/loading/recorder_edits.h"
#include "linker/resolution/linking.h"
#include "runtime/frames/exceptions.h"

namespace bromo::jfr {
namespace {

constexpr std::string_view kUpcalls = "jdk/jfr/internal/JVMUpcalls";

struct EventClasses {
  std::unordered_set<const Class*> waiting;
  std::map<uint64_t, const Class*> configured;  // By id.
  std::unordered_set<uint64_t> instrumented;    // Ids.
  uint64_t unloaded_count = 0;
  bool has_news = false;
};

constinit Mutex mutex;
constinit bool instruments_all = false;

EventClasses& classes() {
  static auto* const instance = new EventClasses;
  return *instance;
}

const Field* configuration_field(const Class& type) {
  if (type.is_hidden) return nullptr;  // The VM adds no members to it.
  const Field* field = linker::find_declared_field(type, classfile::kEventConfigurationField,
                                                   classfile::kEventConfigurationType);
  return field != nullptr && field->is_static() && (field->access & AccessFlags::kSynthetic) != 0
             ? field
             : nullptr;
}

// The annotation is inherited. The events of java.base do not extend the public class, and the
// library registers those by itself.
bool wants_registration(const Class& type) {
  if (!linker::is_event_class(type) || !has_event_members(type)) return false;
  std::optional<bool> is_registered;
  for (const Class* each = &type; each != nullptr; each = each->super) {
    if (each->name->text() == "jdk/jfr/Event") return is_registered.value_or(true);
    each->attributes().for_each_annotation(each->pool(), [&](classfile::Annotation annotation) {
      if (!is_registered && annotation.type == "Ljdk/jfr/Registered;")
        is_registered = annotation.first_boolean.value_or(true);
    });
  }
  return false;
}

Throws<void> register_class(Thread& thread, const Class& type) {
  const HandleScope scope{thread};
  if (!call_static(thread, "jdk/jfr/FlightRecorder", "register", {heap::mirror_of(thread, type)}))
    return thread.thrown();
  return {};
}

bool stop_waiting(const Class& type) {
  const MutexLock lock{mutex};
  return classes().waiting.erase(&type) != 0;
}

// Returns what it was.
bool mark_instrumented(uint64_t id) {
  const MutexLock lock{mutex};
  return !classes().instrumented.insert(id).second;
}

bool has_configuration_field(const classfile::ClassFile& file) {
  return std::ranges::any_of(file.fields, [&](const classfile::FieldInfo& field) {
    return (field.flags.bits & AccessFlags::kSynthetic) != 0 &&
           file.pool().utf8(field.name) == classfile::kEventConfigurationField;
  });
}

}  // namespace

void find_unregistered_classes() {
  linker::for_each_class([](const Class& type) {
    if (load_acquire(type.state) < ClassState::kInitializing || !wants_registration(type)) return;
    const MutexLock lock{mutex};
    classes().waiting.insert(&type);
  });
}

Throws<void> register_if_wanted(Thread& thread, const Class& type) {
  if (!wants_registration(type)) return {};
  stop_waiting(type);
  return register_class(thread, type);
}

// Registering one that another thread is initialising would wait for that thread.
bool register_waiting_classes(Thread& thread) {
  const HandleScope scope{thread};
  std::vector<Handle> ready;
  bool is_done = false;
  {
    const MutexLock lock{mutex};
    std::erase_if(classes().waiting, [&](const Class* type) {
      if (type->is_initialized()) ready.push_back(thread.handle(heap::mirror_if_alive(*type)));
      return load_acquire(type->state) != ClassState::kInitializing;
    });
    is_done = classes().waiting.empty();
  }
  for (const Handle mirror : ready) {
    if (mirror.is_null() || register_class(thread, heap::class_from(mirror))) continue;
    log_warning(format("The event {} cannot be registered: {}",
                       heap::class_from(mirror).external_name(),
                       runtime::describe_exception(thread.take_exception().peek())));
  }
  return is_done;
}

bool has_event_members(const Class& type) { return configuration_field(type) != nullptr; }

// A program's class that declares such a method itself is given no members.
bool is_generated_commit(const Method& method) {
  const Class& holder = *method.holder;
  if (method.name->text() != "commit" || !linker::is_event_class(holder)) return false;
  return holder.loader->is_boot() ||
         (method.descriptor->text() == "()V" && has_event_members(holder));
}

Throws<Handle> configuration_of(Thread& thread, Class& type) {
  const Field* field = configuration_field(type);
  if (field == nullptr) return Handle{};
  if (load_acquire(type.state) < ClassState::kInitializing &&
      !linker::initialize_class(thread, type))
    return thread.thrown();
  if (stop_waiting(type) && !register_class(thread, type)) return thread.thrown();
  return heap::load_reference(thread, heap::mirror_of(type), field->offset);
}

void set_configuration(const Class& type, Ref configuration) {
  heap::store_reference(heap::mirror_of(type), configuration_field(type)->offset, configuration);
  const uint64_t id = class_id(StoreLock{}, type);
  const MutexLock lock{mutex};
  classes().configured[id] = &type;
  if (type.loader->is_boot()) return;
  classes().has_news = true;
  recorder_alarm().unpark();
}

std::vector<Handle> configured_classes(Thread& thread) {
  std::vector<Handle> mirrors;
  const MutexLock lock{mutex};
  for (const auto& [id, type] : classes().configured) {
    if (const Ref mirror = heap::mirror_if_alive(*type); !mirror.is_null())
      mirrors.push_back(thread.handle(mirror));
  }
  return mirrors;
}

bool take_news_of_event_types() {
  const MutexLock lock{mutex};
  return std::exchange(classes().has_news, false);
}

uint64_t unloaded_event_class_count() {
  const MutexLock lock{mutex};
  return classes().unloaded_count;
}

void force_instrumentation(bool is_forced) { store_release(instruments_all, is_forced); }

bool is_instrumented(const Class& type) {
  const uint64_t id = class_id(StoreLock{}, type);
  const MutexLock lock{mutex};
  return classes().instrumented.contains(id);
}

void instrument_event_class(Thread& thread, Instrumentation& instrumentation) {
  const Class* redefined = instrumentation.redefined;
  const bool is_forced = load_acquire(instruments_all) || !load_relaxed(settings.retransforms);
  if (!linker::is_event_class(*instrumentation.super) ||
      !has_configuration_field(*instrumentation.file) ||
      !(redefined != nullptr ? is_instrumented(*redefined) : is_forced || is_recording()))
    return;
  const auto bytes = bytes_of(thread, instrumentation);
  if (!bytes) return static_cast<void>(thread.take_exception());
  const auto id = static_cast<int64_t>(class_id_for(instrumentation));
  const auto result = call_static(
      thread, kUpcalls, redefined != nullptr ? "onRetransform" : "bytesForEagerInstrumentation",
      {id, is_forced, instrumentation.loader->is_boot(),
       heap::mirror_of(thread, redefined != nullptr ? *redefined : *instrumentation.super),
       *bytes});
  if (adopt_bytes(thread, instrumentation, *bytes, result)) mark_instrumented(id);
}

Throws<void> instrument_loaded_classes(Thread& thread, std::span<Class* const> wanted) {
  for (const Class* type : wanted) {
    const uint64_t id = class_id(StoreLock{}, *type);
    mark_instrumented(id);
  }
  return retransform(thread, wanted);
}

void forget_event_class(const Class& type, uint64_t id) {
  const MutexLock lock{mutex};
  classes().waiting.erase(&type);
  classes().instrumented.erase(id);
  classes().unloaded_count += classes().configured.erase(id);
}

uint64_t class_id_for(Instrumentation& instrumentation) {
  const StoreLock lock;
  if (instrumentation.redefined != nullptr) return class_id(lock, *instrumentation.redefined);
  if (instrumentation.class_id == 0) instrumentation.class_id = reserve_class_id(lock);
  return instrumentation.class_id;
}

Throws<Handle> bytes_of(Thread& thread, const Instrumentation& instrumentation) {
  return new_array<uint8_t>(thread, instrumentation.new_bytes.empty() ? instrumentation.file->bytes
                                                                      : instrumentation.new_bytes);
}

bool adopt_bytes(Thread& thread, Instrumentation& instrumentation, Handle old_bytes,
                 Throws<JavaValue> result) {
  if (!result) {
    log_warning(format("The class {} cannot be instrumented: {}", instrumentation.file->name(),
                       runtime::describe_exception(thread.take_exception().peek())));
    return false;
  }
  const Handle array = result->as_handle();
  if (array.is_null() || array.is_same_object(old_bytes)) return false;
  const std::span bytes = heap::elements<uint8_t>(array);
  instrumentation.new_bytes.assign(bytes.begin(), bytes.end());
  return true;
}

Throws<void> retransform(Thread& thread, std::span<Class* const> wanted) {
  const int error = jvmti::retransform_classes(thread, wanted);
  if (error == 0) return {};
  if (thread.has_exception()) return thread.thrown();
  return thread.raise(Error::kRuntime, "Classes cannot be instrumented: JVMTI error {}", error);
}

}  // namespace bromo::jfr
