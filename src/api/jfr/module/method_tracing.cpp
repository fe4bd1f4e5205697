#include "api/jfr/module/method_tracing.h"

#include <algorithm>
#include <map>
#include <memory>

#include "api/jfr/module/event_classes.h"
#include "api/jfr/store/constants.h"
#include "api/jfr/store/library.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "heap/access.h"
#include "linker/classes/members.h"
#include "linker/loaders/loaders.h"
#include "linker/loaders/modules.h"
#include "linker/tables/strings.h"
#include "runtime/objects/object_builder.h"

namespace bromo::jfr {
namespace {

using Filters = std::vector<MethodFilter>;

struct Tracing {
  std::shared_ptr<const Filters> filters = std::make_shared<Filters>();
  std::map<uint64_t, std::vector<uint32_t>>
      positions;  // Of each traced class's methods, by its id.
  std::vector<int64_t> unloaded;
};

constinit Mutex mutex;
constinit Tracing* tracing = nullptr;  // Null until there has been a filter.

std::vector<uint32_t> traced_positions(uint64_t id) {
  const MutexLock lock{mutex};
  if (tracing == nullptr) return {};
  const auto found = tracing->positions.find(id);
  return found == tracing->positions.end() ? std::vector<uint32_t>{} : found->second;
}

struct Declaration {
  bool has_annotation(std::string_view type) const {
    bool is_found = false;
    attributes.for_each_annotation(
        pool, [&](classfile::Annotation each) { is_found |= each.type == type; });
    return is_found;
  }

  std::string_view name;
  classfile::Attributes attributes;
  classfile::ConstantPool pool;
};

int32_t modification_for(const Filters& filters, const Declaration& type, const Declaration& method,
                         uint16_t access) {
  if ((access & (AccessFlags::kAbstract | AccessFlags::kNative | AccessFlags::kSynthetic)) != 0 ||
      type.name.starts_with("jdk/jfr/internal/") || type.name.starts_with("jdk/jfr/tracing/") ||
      type.name == "jdk/internal/vm/Continuation")
    return 0;
  int32_t bits = 0;
  for (const MethodFilter& filter : filters) {
    if ((filter.class_name.empty() || filter.class_name == type.name) &&
        (filter.method_name.empty() || filter.method_name == method.name) &&
        (filter.annotation.empty() || method.has_annotation(filter.annotation) ||
         type.has_annotation(filter.annotation)))
      bits |= filter.modification;
  }
  return bits;
}

bool has_match(const Filters& filters, const Class& type) {
  return std::ranges::any_of(type.methods, [&](Method& original) {
    const Method& method = original.current();
    return modification_for(filters, {type.name->text(), type.attributes(), type.pool()},
                            {method.name->text(), method.attributes(), method.pool()},
                            method.access) != 0;
  });
}

// The new code calls into jdk.jfr.
Throws<JavaValue> let_read_recorder(Thread& thread, const Class& type) {
  return call_static(thread, "jdk/jfr/internal/SecuritySupport", "addReadEdge",
                     {heap::mirror_of(thread, type)});
}

void keep_traced_methods(const Class& type, std::span<const uint32_t> positions) {
  std::vector<const Method*> methods;
  for (const uint32_t position : positions) methods.push_back(&linker::method_at(type, position));
  keep_methods(StoreLock{}, type, std::move(methods));
}

struct Selection {
  std::vector<uint32_t> positions;  // Of those with a modification.
  // These also have the methods that are no longer traced.
  std::vector<int64_t> ids;
  std::vector<std::string_view> names;
  std::vector<std::string_view> descriptors;
  std::vector<int32_t> modifications;
};

Selection select_methods(const Filters& filters, Instrumentation& instrumentation) {
  const classfile::ClassFile& file = *instrumentation.file;
  const classfile::ConstantPool pool = file.pool();
  const Class* redefined = instrumentation.redefined;
  const std::vector<uint32_t> earlier = redefined != nullptr
                                            ? traced_positions(class_id_for(instrumentation))
                                            : std::vector<uint32_t>{};
  Selection selection;
  for (uint32_t index = 0; index < file.methods.size(); ++index) {
    const classfile::MethodInfo& info = file.methods[index];
    const std::string_view name = pool.utf8(info.name);
    const std::string_view descriptor = pool.utf8(info.descriptor);
    const Method* original =
        redefined != nullptr ? linker::find_declared_method(*redefined, name, descriptor) : nullptr;
    if (redefined != nullptr && original == nullptr) continue;
    const uint32_t position = original != nullptr ? linker::position_of(*original) : index;
    const int32_t bits = modification_for(
        filters, {file.name(), file.attributes(), pool},
        {name, classfile::Attributes::at(&file.bytes[info.attributes_offset]), pool},
        info.flags.bits);
    if (bits == 0 && std::ranges::count(earlier, position) == 0) continue;
    if (bits != 0) selection.positions.push_back(position);
    selection.ids.push_back(
        static_cast<int64_t>(method_id(class_id_for(instrumentation), position)));
    selection.names.push_back(name);
    selection.descriptors.push_back(descriptor);
    selection.modifications.push_back(bits);
  }
  return selection;
}

Throws<JavaValue> ask_library(Thread& thread, const Instrumentation& instrumentation,
                              const Selection& selection, Handle bytes) {
  const Loader& loader = *instrumentation.loader;
  const std::string_view name = instrumentation.file->name();
  const Package* package = linker::find_package(loader, classfile::package_of(name));
  const Module& module = package != nullptr ? *package->module : *loader.unnamed_module;
  std::vector<Handle> made;
  const auto add = [&](Throws<Handle> object) {
    if (object) made.push_back(*object);
    return static_cast<bool>(object);
  };
  if (!add(linker::new_string(thread, name)) || !add(new_array<int64_t>(thread, selection.ids)) ||
      !add(runtime::new_string_array(thread, selection.names)) ||
      !add(runtime::new_string_array(thread, selection.descriptors)) ||
      !add(new_array<int32_t>(thread, selection.modifications)))
    return thread.thrown();
  return call_static(
      thread, "jdk/jfr/internal/JVMUpcalls", "onMethodTrace",
      {thread.handle(linker::module_object(module)), thread.handle(linker::loader_object(loader)),
       made[0], bytes, made[1], made[2], made[3], made[4]});
}

}  // namespace

Throws<std::vector<int64_t>> set_method_filters(Thread& thread, Filters wanted) {
  const auto filters = std::make_shared<const Filters>(std::move(wanted));
  {
    const MutexLock lock{mutex};
    if (tracing == nullptr) store_release(tracing, new Tracing);
    tracing->filters = filters;
  }
  std::vector<Class*> classes;
  linker::for_each_class([&](Class& type) {
    if (type.version == nullptr || type.is_hidden) return;
    const uint64_t id = type.version->untransformed.empty() ? 0 : class_id(StoreLock{}, type);
    const bool was_traced = !traced_positions(id).empty();
    if ((was_traced || has_match(*filters, type)) &&
        !thread.handle(heap::mirror_if_alive(type)).is_null())
      classes.push_back(&type);
  });
  std::vector<int64_t> ids;
  for (Class* type : classes) {
    if (!let_read_recorder(thread, *type)) return thread.thrown();
    ids.push_back(static_cast<int64_t>(class_id(StoreLock{}, *type)));
  }
  if (!retransform(thread, classes)) return thread.thrown();
  std::erase_if(ids, [](int64_t id) { return traced_positions(id).empty(); });
  return ids;
}

void instrument_traced_methods(Thread& thread, Instrumentation& instrumentation) {
  if (load_acquire(tracing) == nullptr) return;
  const auto filters = [] {
    const MutexLock lock{mutex};
    return tracing->filters;
  }();
  Selection selection = select_methods(*filters, instrumentation);
  if (selection.ids.empty()) return;
  const auto bytes = bytes_of(thread, instrumentation);
  if (!bytes) return static_cast<void>(thread.take_exception());
  if (!adopt_bytes(thread, instrumentation, *bytes,
                   ask_library(thread, instrumentation, selection, *bytes)))
    selection.positions.clear();
  if (instrumentation.redefined != nullptr && !selection.positions.empty())
    keep_traced_methods(*instrumentation.redefined, selection.positions);
  const uint64_t id = class_id_for(instrumentation);
  const MutexLock lock{mutex};
  tracing->positions[id] = std::move(selection.positions);
}

void publish_traced_methods(Thread& thread, const Class& type, uint64_t id) {
  const std::vector<uint32_t> positions = traced_positions(id);
  if (positions.empty()) return;
  keep_traced_methods(type, positions);
  if (!let_read_recorder(thread, type) ||
      !call_static(thread, "jdk/jfr/internal/JVMUpcalls", "publishMethodTimersForClass",
                   {static_cast<int64_t>(id)}))
    thread.take_exception();
}

void forget_traced_class(uint64_t id) {
  const MutexLock lock{mutex};
  if (tracing != nullptr && tracing->positions.erase(id) != 0)
    tracing->unloaded.push_back(static_cast<int64_t>(id));
}

std::vector<int64_t> take_unloaded_traced_classes() {
  const MutexLock lock{mutex};
  return tracing == nullptr ? std::vector<int64_t>{} : std::exchange(tracing->unloaded, {});
}

}  // namespace bromo::jfr
