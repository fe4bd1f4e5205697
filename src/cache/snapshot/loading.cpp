// Starting from the snapshot.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/log/log.h"
#include "base/options/options.h"
#include "base/os/os_thread.h"
#include "cache/file.h"
#include "cache/platform_id.h"
#include "cache/snapshot/format.h"
#include "cache/snapshot/initializer_audit.h"
#include "cache/snapshot/module_options.h"
#include "cache/snapshot/snapshot.h"
#include "heap/access.h"
#include "heap/adoption.h"
#include "heap/roots/root_table.h"
#include "layout/metadata/vm_descriptor.h"
#include "layout/objects/constant_hashes.h"
#include "layout/objects/region.h"
#include "linker/classes/mirrors.h"
#include "linker/loaders/loader_records.h"
#include "linker/loaders/loaders.h"
#include "linker/loaders/modules.h"
#include "linker/resolution/linking.h"
#include "linker/snapshot/snapshot_preparation.h"
#include "linker/tables/symbols.h"
#include "threads/java_call.h"

namespace bromo::cache {
namespace {

// In a smaller heap the snapshot's objects would be too much of the heap.
constexpr size_t kSmallestHeapBytes = 16 * kMiB;

constexpr size_t kCopierStackBytes = 256 * kKiB;

FileHeader header;
const Contents* contents = nullptr;  // Null unless the snapshot is in use.
[[clang::no_destroy]] std::string path;
bool keeps_boot_layer = false;

// Returns a given option that changes how the library's classes are loaded or initialised, or null
// if there is none.
const char* conflicting_option() {
  const Options& given = options();
  if (!given.use_snapshot) return "-Xshare:off";
  if (!given.write_snapshot.empty()) return "-XX:WriteSnapshot";
  if (!given.module_patches.empty()) return "--patch-module";
  if (given.verification == Verification::kAll) return "-Xverify:all";
  if (!given.finalization) return "--finalization=disabled";
  if (given.mode == ExecutionMode::kCompileFirst) return "-Xcomp";
  if (!given.compile_commands.empty()) return "-XX:CompileCommand";
  if (given.largest_cached_integer != 0) return "-XX:AutoBoxCacheMax";
  if (!given.inlining) return "-XX:-Inline";
  if (!given.compact_strings) return "-XX:-CompactStrings";
  if (hashes_are_constant()) return "-XX:hashCode=2";
  if (!given.enable_contended ||
      given.contended_padding_bytes != Options{}.contended_padding_bytes) {
    return "other padding for @Contended";
  }
  if (given.max_heap_bytes < kSmallestHeapBytes) return "a tiny heap";
  if (object_alignment() != kFinestAlignment) return "coarse object alignment";
  const auto names_library = [](const AssertionDirective& directive) {
    const std::string_view top =
        std::string_view{directive.name}.substr(0, directive.name.find('.'));
    return directive.enabled && (top == "java" || top == "jdk" || top == "sun");
  };
  if (given.system_assertions || std::ranges::any_of(given.assertion_directives, names_library)) {
    return "assertions in the class library";
  }
  return nullptr;
}

// Returns why the snapshot cannot be used, or "" if it can.
std::string objection_to(const InputFile& file) {
  if (!file.is_open()) return "it is missing";
  if (!file.read(0, std::as_writable_bytes(std::span{&header, 1})) ||
      header.digest != header.compute_digest()) {
    return "it is damaged, or of another build";
  }
  if (header.platform != platform_id()) return "it is of another build or class library";
  for (const auto& [name, value] : options().properties) {
    if (std::string_view{header.property_names}.find(' ' + name + ' ') != std::string_view::npos) {
      return format("the property {} is set", name);
    }
  }
  return sections_are_intact(file, header) ? "" : "it is damaged";
}

void* copy_first_written_pages(void* /*unused*/) {
  copy_pages({header.first_written, std::ranges::find(header.first_written, 0U, &PageRun::bytes)});
  return nullptr;
}

bool map_sections(const InputFile& file) {
  const Extent& classes = header[Section::kClasses];
  const Extent& metadata = header[Section::kMetadata];
  adopt_blocks(Space::kClasses, classes.bytes);
  adopt_blocks(Space::kMetadata, metadata.bytes);
  const VmDescriptor own = vm_descriptor();  // The mapping will overwrite the descriptor.
  if (!file.map_at(address_space.class_space, classes.offset, classes.bytes) ||
      !file.map_at(address_space.metadata_space, metadata.offset, metadata.bytes)) {
    return false;
  }
  vm_descriptor() = own;
  if (header.first_written[0].bytes != 0 && can_work_ahead()) {
    if (os::start_thread(kCopierStackBytes, copy_first_written_pages))
      log(LogTag::kCache, "Copying the snapshot's pages ahead");
  }

  const heap::AdoptedMemory memory =
      heap::adopt_old_regions({header.region_bytes, regions_for(header[Section::kHeap].bytes)});
  return file.read(header[Section::kGlobals].offset, snapshot_globals()) &&
         file.read(header[Section::kHeap].offset, memory.objects) &&
         file.read(header[Section::kObjectStarts].offset, memory.start_bits);
}

void restore_modules() {
  for (const auto& [field, index] : contents->module_roots) {
    const Ref object = heap::load_element(contents->roots, index);
    heap::vm_roots.add(object);
    *field = heap::vm_weak_roots.add(object);
  }
}

// The library resolves modules only if it finds no boot layer.
void discard_modules() {
  for (const Field* field : contents->module_fields) {
    heap::store_reference(field->holder->mirror, field->offset, Ref{});
  }
  linker::keep_only_java_base();
  linker::for_each_class([](Class& type) { linker::set_mirror_module(type); });
}

}  // namespace

void load_snapshot(WatchedLoading watched) {
  if (const char* option = watched == WatchedLoading::kAll ? "this agent" : conflicting_option()) {
    return log(LogTag::kCache, "The snapshot is not used with {}", option);
  }
  path = format("{}/lib/server/{}{}.snapshot", options().java_home,
                references_are_scaled() ? "" : "unscaled-",
                watched == WatchedLoading::kNone ? "boot" : "agent");
  const InputFile file{path};
  if (const std::string objection = objection_to(file); !objection.empty()) {
    return log(LogTag::kCache, "The snapshot is not used: {}", objection);
  }
  if (!map_sections(file)) fatal("cannot read {}", path);
  contents = header.contents;
  linker::adopt_boot_loader();
  linker::make_symbols_permanent();
  log(LogTag::kCache, "Loaded the snapshot {}", path);
}

bool has_snapshot() { return contents != nullptr; }

uint64_t snapshot_id() { return has_snapshot() ? header.sections_digest : 0; }

std::vector<PageRun> written_snapshot_pages() {
  std::vector<PageRun> runs;
  if (!has_snapshot()) return runs;
  find_written_pages(address_space.class_space, header[Section::kClasses].bytes, runs);
  find_written_pages(address_space.metadata_space, header[Section::kMetadata].bytes, runs);
  return runs;
}

Status mark_written_pages() {
  if (!has_snapshot()) return {};
  const std::vector<PageRun> runs = written_snapshot_pages();
  std::ranges::copy_n(runs.begin(), std::min<ptrdiff_t>(std::ssize(runs), FileHeader::kMaxPageRuns),
                      header.first_written);
  header.digest = header.compute_digest();
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  const timespec times[] = {{header.modified_at, 0}, {header.modified_at, 0}};
  const bool is_written = write_all(descriptor, std::as_bytes(std::span{&header, 1})) &&
                          futimens(descriptor, times) == 0 && close(descriptor) == 0;
  return is_written ? Status{} : Status::error("cannot write {}: {}", path, std::strerror(errno));
}

Throws<void> start_snapshot_classes(Thread& thread) {
  if (!options().write_snapshot.empty()) start_initializer_audit(thread);
  if (contents == nullptr) return {};
  // The stubs' sizes depend on the processor, and their addresses on the window's base.
  if (header.entries != SharedEntries::of_this_process()) linker::reset_method_entries();
  linker::adopt_interned_strings(contents->interned.span(), contents->roots);
  keeps_boot_layer = module_options_keep_boot_layer();
  if (keeps_boot_layer) {
    restore_modules();
  } else {
    log(LogTag::kCache, "The snapshot's boot layer is not used with these module options");
    discard_modules();
  }
  if (log_enabled(LogTag::kClassLoad)) {
    linker::for_each_class([](const Class& type) {
      if (type.linkage != nullptr)
        log(LogTag::kClassLoad, "{} source: snapshot", type.external_name());
    });
  }
  for (const Method* method : contents->setup_methods) {
    if (!call_java(thread, *method, {})) return thread.thrown();
  }
  return {};
}

Throws<void> prepare_archived_objects(Thread& thread, const Class& holder) {
  if (contents == nullptr) return {};
  const auto is_discarded = [&](const Field* field) {
    return field->holder == &holder && !keeps_boot_layer;
  };
  const auto* hook = std::ranges::find(contents->hooks, &holder,
                                       [](const ArchiveHook& each) { return each.holder.get(); });
  if (hook == contents->hooks.end() || std::ranges::any_of(contents->module_fields, is_discarded)) {
    return {};
  }
  for (Class* type : hook->classes) {
    if (!linker::initialize_class(thread, *type)) return thread.thrown();
  }
  return {};
}

}  // namespace bromo::cache
