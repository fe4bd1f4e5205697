// Turning the VM at the end of a training run into the snapshot file.
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>

#include "base/digest.h"
#include "base/log/log.h"
#include "cache/file.h"
#include "cache/platform_id.h"
#include "cache/snapshot/allow_list.h"
#include "cache/snapshot/format.h"
#include "cache/snapshot/heap_image.h"
#include "cache/snapshot/initializer_audit.h"
#include "cache/snapshot/metadata_image.h"
#include "cache/snapshot/object_graph.h"
#include "cache/snapshot/selection.h"
#include "cache/snapshot/snapshot.h"
#include "heap/heap.h"
#include "layout/metadata/metadata_arena.h"
#include "linker/classes/members.h"
#include "linker/loaders/loaders.h"
#include "linker/resolution/linking.h"
#include "linker/snapshot/snapshot_preparation.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/inventory.h"
#include "linker/tables/well_known.h"
#include "threads/safepoint.h"

namespace bromo::cache {
namespace {

constinit linker::BootClass loaders_class{"jdk/internal/loader/ClassLoaders"};
linker::BootField builtin_loaders[] = {{loaders_class, "BOOT_LOADER"},
                                       {loaders_class, "PLATFORM_LOADER"},
                                       {loaders_class, "APP_LOADER"}};

constinit linker::BootClass lookup_class{"java/lang/invoke/MethodHandles$Lookup"};
linker::BootField cached_handles{lookup_class, "LOOKASIDE_TABLE"};
constinit linker::BootClass map_class{"java/util/Map"};
linker::BootMethod clear_map{map_class, "clear", "()V"};

// The library has its own way to make a class, or each part of a loader, forget the run.
Throws<void> reset_library_state(Thread& thread) {
  const auto reset = [&](const Class& type, std::initializer_list<JavaValue> receiver) {
    const Method* method = linker::find_declared_method(type, "resetArchivedStates", "()V");
    return method == nullptr || call_java(thread, *method, receiver);
  };
  for (linker::BootField& field : builtin_loaders) {
    const Handle loader = thread.handle(field.get(field.statics()));
    for (const Class* type = &class_of(loader.peek()); type != nullptr; type = type->super) {
      if (!reset(*type, {loader})) return thread.thrown();
    }
  }
  const Handle handles = thread.handle(cached_handles.get(cached_handles.statics()));
  if (!clear_map.call(thread, {handles}) || !reset(*linker::well_known.mirror, {}))
    return thread.thrown();
  return {};
}

Throws<void> link_boot_classes(Thread& thread) {
  for (Class* type = linker::boot_loader().first_class; type != nullptr;
       type = type->next_in_loader) {
    if (!linker::link_class(thread, *type)) return thread.thrown();
  }
  return {};
}

template <typename T, typename Range>
LinkSpan<T> in_metadata(const Range& elements) {
  LinkSpan<T> copy;
  BROMO_CHECK(linker::boot_loader().arena->copy_array(copy, elements));
  return copy;
}

// The system caches a file in units as large as the writes that made it. A page fault maps this
// much, aligned, and the whole of each unit that has a part in it.
constexpr size_t kPieceBytes = 64 * kKiB;

using Sections = std::array<std::span<const std::byte>, raw(Section::kCount)>;

void place_sections(FileHeader& header, const Sections& sections) {
  size_t end = sizeof header;
  for (size_t index = 0; index < sections.size(); ++index) {
    header.sections[index] = {align_up(end, kSectionAlignment), sections[index].size()};
    end = header.sections[index].offset + sections[index].size();
  }
}

bool write_in_small_pieces(int descriptor, std::span<const std::byte> bytes) {
  for (size_t offset = 0; offset < bytes.size(); offset += kPieceBytes) {
    if (!write_all(descriptor,
                   bytes.subspan(offset, std::min(kPieceBytes, bytes.size() - offset)))) {
      return false;
    }
  }
  return true;
}

class Writer {
 public:
  Status write(Thread& thread, const std::string& path) {
    find_module_roots();
    selection_ = select_for_snapshot(roots_);
    if (!selection_.errors.empty()) return Status::error("{}", selection_.errors);
    describe_classes();
    describe_strings();
    HeapImage heap{selection_.objects};
    contents_.roots = heap.add_array(*linker::well_known.object_array, roots_);
    log(LogTag::kCache, "The snapshot has {} classes, {} of them initialised, and {} objects",
        selection_.classes.size(), selection_.initialized.size(), selection_.objects.size());

    linker::prepare_for_snapshot(thread, selection_.classes, [&](const Class& type) {
      return selection_.initialized.contains(&type);
    });
    for (const RootField& root : contents_.module_roots) *root.field = nullptr;
    for (Class* type : selection_.classes) type->mirror = heap.address_of_copy(type->mirror);

    linker::list_metadata(inventory_);
    list_contents();
    heap.list_links(inventory_);
    const MetadataImage metadata{inventory_.pieces()};
    if (Status status = metadata.redirect(inventory_.links()); !status) {
      return status;
    }
    if (write_file(path, metadata, heap)) return {};
    return Status::error("cannot write {}: {}", path, std::strerror(errno));
  }

 private:
  void find_module_roots() {
    std::vector<RootField> fields;
    const auto add = [&](Ref*& root) {
      fields.push_back({&root, static_cast<uint32_t>(roots_.size())});
      roots_.push_back(*root);
    };
    for (Loader* loader = &linker::boot_loader(); loader != nullptr; loader = loader->next) {
      if (!loader->is_permanent()) continue;
      if (!loader->is_boot()) add(loader->object);
      for (Module* module = loader->first_module; module != nullptr;
           module = module->next_in_loader) {
        if (linker::outlives_run(*module)) add(module->object);
      }
    }
    contents_.module_roots = in_metadata<RootField>(fields);
  }

  // Lists the classes of the field's objects that do not stay initialised, supertypes first.
  ArchiveHook hook_for(const Field& field) const {
    std::vector<Class*> classes;
    for (const Ref object :
         reachable_from({&static_slot(field), 1}, [](Ref each) { return !is_mirror(each); })) {
      Class* type = &class_of(object);
      if (!can_stay_initialized(*type) && std::ranges::count(classes, type) == 0) {
        classes.push_back(type);
      }
    }
    return {field.holder, in_metadata<Link<Class>>(classes)};
  }

  void describe_classes() {
    std::vector<ArchiveHook> hooks;
    std::vector<Field*> module_fields;
    std::vector<Method*> setup_methods;
    for (Class* type : selection_.classes) {
      for (Field& field : type->fields) {
        if (is_archive_field(field)) hooks.push_back(hook_for(field));
        if (is_module_field(field)) module_fields.push_back(&field);
      }
      if (!is_listed(*type)) continue;
      for (Method& method : type->methods) {
        if (is_setup_method(method)) setup_methods.push_back(&method);
      }
    }
    contents_.hooks = in_metadata<ArchiveHook>(hooks);
    contents_.module_fields = in_metadata<Link<Field>>(module_fields);
    contents_.setup_methods = in_metadata<Link<Method>>(setup_methods);
  }

  void describe_strings() {
    std::vector<Ref> strings;
    std::ranges::copy_if(selection_.objects, std::back_inserter(strings),
                         linker::is_interned_string);
    contents_.interned = in_metadata<linker::InternedString>(
        linker::index_interned_strings(strings, static_cast<uint32_t>(roots_.size())));
    roots_.insert(roots_.end(), strings.begin(), strings.end());
  }

  void list_contents() {
    constexpr linker::RecordGroup kGroup = linker::RecordGroup::kTables;
    inventory_.add(&contents_, kGroup);
    inventory_.add_array(contents_.interned, kGroup);
    inventory_.add_array(contents_.module_roots, kGroup);
    inventory_.add_array(contents_.hooks, kGroup);
    for (ArchiveHook& hook : contents_.hooks) inventory_.add_array(hook.classes, kGroup);
    inventory_.add_array(contents_.setup_methods, kGroup);
    inventory_.add_array(contents_.module_fields, kGroup);
  }

  bool write_file(const std::string& path, const MetadataImage& metadata, const HeapImage& heap) {
    const std::span classes{at_address<const std::byte>(address_space.class_space),
                            committed_bytes(Space::kClasses)};
    const std::vector<std::byte> packed = metadata.copy_pieces();
    const Sections sections{snapshot_globals(), classes, packed, heap.bytes(), heap.start_bits()};

    FileHeader header;
    std::memset(static_cast<void*>(&header), 0, sizeof header);
    header.platform = platform_id();
    header.modified_at = std::time(nullptr) - 1;  // A second early, so that any later change shows.
    header.entries = SharedEntries::of_this_process();
    header.contents = at_address<Contents>(metadata.address_of_copy(address_of(&contents_)));
    std::string property_names = " ";
    for (const std::string& name : properties_read_by_listed_classes())
      property_names += name + ' ';
    BROMO_CHECK(heap.region_bytes().size() <= FileHeader::kMaxRegions &&
                property_names.size() < sizeof header.property_names);
    std::ranges::copy(heap.region_bytes(), header.region_bytes);
    std::ranges::copy(property_names, header.property_names);

    place_sections(header, sections);

    std::vector<std::byte> file(header[Section::kObjectStarts].offset +
                                header[Section::kObjectStarts].bytes);
    for (size_t index = 0; index < sections.size(); ++index) {
      header.sections_digest = digest(sections[index], header.sections_digest);
      std::ranges::copy(sections[index], &file[header.sections[index].offset]);
    }
    header.digest = header.compute_digest();
    std::memcpy(file.data(), &header, sizeof header);
    const auto write = [&](int descriptor) { return write_in_small_pieces(descriptor, file); };
    return replace_file(path, 0644, write, header.modified_at);
  }

  Contents& contents_ = *linker::boot_loader().arena->make<Contents>();
  std::vector<Ref> roots_;
  Selection selection_;
  linker::Inventory inventory_;
};

}  // namespace

Status write_snapshot(Thread& thread, const std::string& path) {
  const HandleScope scope{thread};
  const auto errors = varying_properties(thread);
  if (!errors || !link_boot_classes(thread) || !reset_library_state(thread)) {
    return Status::error("{}", class_of(thread.pending_exception).external_name());
  }
  if (!errors->empty()) return Status::error("{}", *errors);
  // The stop never ends, since neither the heap nor the metadata makes sense afterwards.
  [[maybe_unused]] static const auto* const stop = new WorldStop{thread, "write the snapshot"};
  heap::finish_concurrent_work(thread);
  return Writer{}.write(thread, path);
}

}  // namespace bromo::cache
