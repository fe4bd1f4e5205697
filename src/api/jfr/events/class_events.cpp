// Loading, redefining and unloading classes, and what loaders and modules there are.
#include <map>

#include "api/jfr/events/hook_events.h"
#include "api/jfr/events/periodic.h"
#include "api/jfr/store/library.h"
#include "heap/access.h"
#include "layout/metadata/metadata_arena.h"
#include "layout/objects/pinned_fields.h"
#include "linker/loaders/loaders.h"
#include "linker/loading/loading.h"
#include "linker/tables/name_table.h"
#include "linker/tables/table_statistics.h"

namespace bromo::jfr {
namespace {

void on_load(Thread& thread, const Class& type, const Loader& initiator, int64_t start) {
  if (!is_enabled(Type::kClassLoad)) return;
  note_loader(StoreLock{}, initiator);
  emit(thread, Type::kClassLoad, Interval::since(start),
       {{"loadedClass", &type},
        {"definingClassLoader", type.loader},
        {"initiatingClassLoader", &initiator}});
}

void on_redefinition(Thread& thread, std::span<const Class* const> classes,
                     bool is_retransformation, int64_t start) {
  static constinit uint64_t last_id = 0;
  const uint64_t id = fetch_add(last_id, 1) + 1;
  for (const Class* type : classes) {
    const StoreLock lock;
    emit(lock, Type::kClassRedefinition, Interval::now(),
         {{"redefinedClass", type},
          {"classModificationCount", count_redefinition(lock, *type)},
          {"redefinitionId", id}});
  }
  emit(thread, is_retransformation ? Type::kRetransformClasses : Type::kRedefineClasses,
       Interval::since(start), {{"classCount", classes.size()}, {"redefinitionId", id}});
}

void on_metadata_exhausted(Thread& thread, bool is_final) {
  emit(thread, is_final ? Type::kMetaspaceOOM : Type::kMetaspaceAllocationFailure, Interval::now(),
       {{"metadataType", "Metadata"}});
}

struct LoaderUse {
  struct Part {
    size_t classes = 0;
    size_t bytes = 0;
    size_t used_bytes = 0;

    void add(const MetadataArena& arena) {
      bytes += arena.total_bytes();
      used_bytes += arena.total_bytes() - arena.free_bytes();
    }
  };
  Handle object;  // Keeps the loader.
  Part ordinary;
  Part hidden;  // The classes that have arenas of their own.
};

const Loader* parent_of(const LoaderUse& use) {
  if (use.object.is_null()) return nullptr;
  const Class& base = *heap::type_of(use.object).display[1];
  return linker::find_loader(heap::load_reference(use.object, field_named(base, "parent").offset));
}

void emit_loader_statistics(Thread& thread, Interval now) {
  std::map<const Loader*, LoaderUse> uses;
  linker::for_each_class([&](const Class& type) {
    const auto [entry, is_new] = uses.try_emplace(type.loader);
    LoaderUse& use = entry->second;
    if (is_new) use.object = thread.handle(linker::loader_object(*type.loader));
    if (is_new) use.ordinary.add(*type.loader->arena);
    const bool is_alone = type.is_hidden && can_die_alone(type);
    ++(is_alone ? use.hidden : use.ordinary).classes;
    if (is_alone) use.hidden.add(*type.arena);
  });
  for (const auto& [loader, use] : uses) {
    if (use.object.is_null() && !loader->is_boot()) continue;
    emit(Type::kClassLoaderStatistics, now,
         {{"classLoader", loader->is_boot() ? nullptr : loader},
          {"parentClassLoader", parent_of(use)},
          {"classLoaderData", address_of(loader)},
          {"classCount", use.ordinary.classes},
          {"chunkSize", use.ordinary.bytes},
          {"blockSize", use.ordinary.used_bytes},
          {"hiddenClassCount", use.hidden.classes},
          {"hiddenChunkSize", use.hidden.bytes},
          {"hiddenBlockSize", use.hidden.used_bytes}});
  }
}

void emit_readability(Thread& /*thread*/, Interval now) {
  linker::for_each_module([&](const Module& module) {
    for (const ModuleEdge* edge = module.reads; edge != nullptr; edge = edge->next)
      emit(Type::kModuleRequire, now, {{"source", &module}, {"requiredModule", edge->module}});
  });
}

// A null target stands for all modules.
void emit_exports_of(const Package& package, Interval now) {
  const auto emit_to = [&](const Module* target) {
    emit(Type::kModuleExport, now, {{"exportedPackage", &package}, {"targetModule", target}});
  };
  if (package.is_exported_to_all || package.module->is_open) return emit_to(nullptr);
  for (const ModuleEdge* edge = package.exported_to; edge != nullptr; edge = edge->next)
    emit_to(edge->module);
}

void emit_exports(Thread& /*thread*/, Interval now) {
  linker::for_each_module([&](const Module& module) {
    if (module.is_named()) return;  // Each loader has one that is not.
    linker::for_each_named(module.loader->packages,
                           [&](const Package& package) { emit_exports_of(package, now); });
  });
}

// --- Finalizers

constinit Mutex finalized_mutex;

std::map<const Class*, int64_t>& finalized_counts() {
  static auto* const instance = new std::map<const Class*, int64_t>;
  return *instance;
}

void on_finalization(Ref object) {
  const MutexLock lock{finalized_mutex};
  ++finalized_counts()[&class_of(object)];
}

// The library keeps a list of the objects that have not been finalized. It may change meanwhile.
void emit_finalizers(Thread& thread, Interval now) {
  std::map<const Class*, int64_t> waiting;
  linker::for_each_class([&](const Class& type) {
    if (type.has_finalizer && !type.is_abstract() &&
        !thread.handle(heap::mirror_if_alive(type)).is_null())
      waiting[&type] = 0;
  });
  if (waiting.empty()) return;
  const Class& list = *linker::find_loaded_class(linker::boot_loader(), "java/lang/ref/Finalizer");
  const uint32_t next = field_named(list, "next").offset;
  const Handle entry =
      heap::load_reference(thread, heap::mirror_of(list), field_named(list, "unfinalized").offset);
  for (; !entry.is_null(); thread.poll()) {
    const Ref object = heap::load_reference(entry, kReferenceReferentOffset);
    if (const auto count = waiting.find(object.is_null() ? nullptr : &class_of(object));
        count != waiting.end())
      ++count->second;
    *entry.slot() = heap::load_reference(entry, next);
  }
  const MutexLock lock{finalized_mutex};
  for (const auto& [type, count] : waiting)
    emit(Type::kFinalizerStatistics, now,
         {{"finalizableClass", type},
          {"objects", count},
          {"totalFinalizersRun", finalized_counts()[type]}});
}

template <Type kType, linker::TableStatistics (*kRead)()>
void emit_table(Thread& /*thread*/, Interval now) {
  const linker::TableStatistics table = kRead();
  emit(kType, now,
       {{"bucketCount", table.buckets},
        {"entryCount", table.entries},
        {"totalFootprint", table.bucket_bytes + table.text_bytes},
        {"bucketCountAverage", static_cast<double>(table.entries) /
                                   static_cast<double>(std::max<size_t>(table.buckets, 1))}});
}

constexpr PeriodicEvent kEvents[] = {
    {Type::kFinalizerStatistics, emit_finalizers},
    {Type::kStringTableStatistics,
     emit_table<Type::kStringTableStatistics, linker::string_table_statistics>},
    {Type::kSymbolTableStatistics,
     emit_table<Type::kSymbolTableStatistics, linker::symbol_table_statistics>},
    {Type::kClassLoadingStatistics,
     [](Thread&, Interval now) {
       const linker::ClassCounts counts = linker::class_counts();
       emit(Type::kClassLoadingStatistics, now,
            {{"loadedClassCount", counts.loaded}, {"unloadedClassCount", counts.unloaded}});
     }},
    {Type::kClassLoaderStatistics, emit_loader_statistics},
    {Type::kModuleRequire, emit_readability},
    {Type::kModuleExport, emit_exports},
};

}  // namespace

void report_definition(Thread& thread, const Class& type) {
  if (!is_enabled(Type::kClassDefine)) return;
  emit(thread, Type::kClassDefine, Interval::now(),
       {{"definedClass", &type}, {"definingClassLoader", type.loader}});
}

void report_unloading(const Class& type) {
  if (type.has_finalizer) {
    const MutexLock lock{finalized_mutex};
    finalized_counts().erase(&type);
  }
  if (type.linkage == nullptr || !is_enabled(Type::kClassUnload)) return;
  const ThreadIdentity collector = own_system_identity();
  emit(Type::kClassUnload, Interval::now(),
       {{"eventThread", &collector},
        {"unloadedClass", &type},
        {"definingClassLoader", type.loader}});
}

void connect_class_events(RecorderHooks& hooks) {
  hooks.class_loaded = on_load;
  hooks.finalized = on_finalization;
  hooks.classes_redefined = on_redefinition;
  hooks.metadata_exhausted = on_metadata_exhausted;
}

PeriodicEvents class_periodic_events() { return kEvents; }

}  // namespace bromo::jfr
