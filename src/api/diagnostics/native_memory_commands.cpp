// VM.native_memory. Nothing is tracked for it but the program's own blocks: the other figures are
// asked of the VM's parts, of malloc and of the kernel when they are wanted.
#include <malloc.h>
#include <algorithm>
#include <functional>

#include "api/diagnostics/memory_areas.h"
#include "api/diagnostics/native_memory.h"
#include "api/diagnostics/scale.h"
#include "api/diagnostics/tables.h"
#include "api/metrics/native_blocks.h"
#include "base/mutex.h"
#include "base/os/residency.h"
#include "heap/heap.h"
#include "linker/loaders/loaders.h"

namespace bromo::diagnostics {
namespace {

using Use = MemoryArea::Use;

constinit Mutex baseline_mutex;
[[clang::no_destroy]] constinit Measurement baseline;

Measurement measure(Thread& thread, std::span<const MemoryArea> areas) {
  const auto space = [](Use use, size_t reserved, Space which) {
    return Category{name_of(use), reserved, committed_bytes(which)};
  };
  const heap::Usage objects = heap::usage();
  const linker::ClassCounts counts = linker::class_counts();
  Category classes = space(Use::kClasses, kClassSpaceBytes, Space::kClasses);
  classes.counted = "classes";
  classes.count = counts.loaded - counts.unloaded;

  // Stacks and tables get memory as they are touched, and only the kernel knows how much.
  const BlockedScope blocked{thread};
  Category stacks{.name = name_of(Use::kStack), .counted = "threads"};
  Category tables{name_of(Use::kCollectorTables)};
  for (const MemoryArea& area : areas) {
    if (area.use != Use::kStack && area.use != Use::kCollectorTables) continue;
    Category& category = area.use == Use::kStack ? stacks : tables;
    category.reserved += area.bytes;
    category.committed += resident_bytes(area.start, area.bytes);
    ++category.count;
  }

  Measurement measurement{{name_of(Use::kHeap), objects.max, objects.committed},
                          classes,
                          space(Use::kMetadata, kMetadataSpaceBytes, Space::kMetadata),
                          stacks,
                          space(Use::kCode, kCodeSpaceBytes, Space::kCode),
                          tables};
  const struct mallinfo2 allocator = mallinfo2();
  size_t in_use = allocator.uordblks + allocator.hblkhd;
  if (metrics::tracks_native_blocks()) {
    // A program may free through Unsafe what its native code has allocated.
    const metrics::NativeBlocks blocks = metrics::native_blocks();
    const auto bytes = static_cast<size_t>(std::max<int64_t>(blocks.bytes, 0));
    measurement.push_back({"Other", bytes, bytes, true, "blocks",
                           static_cast<size_t>(std::max<int64_t>(blocks.count, 0))});
    in_use -= std::min(in_use, bytes);
  }
  measurement.push_back({"Malloc", in_use + allocator.fordblks, in_use, true});
  return measurement;
}

class Report {
 public:
  Report(Scale scale, const Measurement& now, const Measurement& before)
      : scale_{scale}, now_{now}, before_{before} {}

  std::string text() const {
    const auto total = [&](auto includes) {
      return sizes(sum(now_, includes), sum(before_, includes));
    };
    const auto is_from_malloc = [](const Category& each) { return each.is_from_malloc; };
    std::string text = format(
        "\nNative Memory Tracking:\n\nTotal: {}\n       malloc: {}\n       mmap:   {}\nResident: "
        "{}\n\n",
        total([](const Category&) { return true; }),
        size(sum(now_, is_from_malloc).committed, sum(before_, is_from_malloc).committed),
        total(std::not_fn(is_from_malloc)), size(resident_, resident_));
    for (size_t i = 0; i < now_.size(); ++i) {
      const Category& now = now_[i];
      const Category& before = before_[i];
      text += format("-{:>26} ({})\n", now.name, sizes(now, before));
      if (now.counted != nullptr)
        text += format("{:28}({} #{}{})\n", "", now.counted, now.count,
                       change(now.count, before.count, ""));
      text += '\n';
    }
    return text;
  }

 private:
  static Category sum(const Measurement& categories, auto includes) {
    Category total{};
    for (const Category& each : categories) {
      if (!includes(each)) continue;
      total.reserved += each.reserved;
      total.committed += each.committed;
    }
    return total;
  }

  static std::string change(size_t now, size_t before, const char* suffix) {
    return now == before ? "" : format(" {:+}{}", static_cast<int64_t>(now - before), suffix);
  }

  std::string size(size_t now, size_t before) const {
    const auto scaled = [&](size_t bytes) { return (bytes + scale_.bytes / 2) / scale_.bytes; };
    return format("{}{}{}", scaled(now), scale_.suffix,
                  change(scaled(now), scaled(before), scale_.suffix));
  }

  std::string sizes(const Category& now, const Category& before) const {
    return format("reserved={}, committed={}", size(now.reserved, before.reserved),
                  size(now.committed, before.committed));
  }

  Scale scale_;
  const Measurement& now_;
  const Measurement& before_;
  size_t resident_ = process_bytes("VmRSS");
};

std::string describe_areas(std::span<const MemoryArea> areas, Scale scale) {
  std::string text = "Virtual memory map:\n\n";
  for (const MemoryArea& area : areas) {
    text +=
        format("[{:#018x} - {:#018x}] reserved {}{} for {}\n", area.start, area.start + area.bytes,
               area.bytes / scale.bytes, scale.suffix, name_of(area.use));
  }
  return text;
}

Throws<std::string> native_memory(Thread& thread, const Arguments& arguments) {
  constexpr const char* kModes[] = {"summary", "detail", "baseline", "summary.diff", "detail.diff"};
  const auto is_set = [&](const char* mode) { return arguments.is_set(mode); };
  if (std::ranges::count_if(kModes, is_set) > 1) {
    return thread.raise(
        Error::kIllegalArgument,
        "Give at most one of summary, detail, baseline, summary.diff and detail.diff.");
  }
  const auto scale = parse_scale(thread, arguments.text("scale"));
  if (!scale) return scale.thrown();
  const std::vector<MemoryArea> areas = memory_areas(thread);
  const Measurement now = measure(thread, areas);
  Measurement before = now;
  {
    const MutexLock lock{baseline_mutex};
    if (is_set("baseline")) baseline = now;
    if (is_set("summary.diff") || is_set("detail.diff")) before = baseline;
  }
  if (is_set("baseline")) return std::string{"Baseline taken\n"};
  if (before.empty()) return std::string{"No baseline for comparison\n"};
  return Report{*scale, now, before}.text() +
         (is_set("detail") || is_set("detail.diff") ? describe_areas(areas, *scale) : "");
}

constexpr Parameter kParameters[] = {
    switch_parameter("summary", "Print the memory by category, which is the default"),
    switch_parameter("detail", "Add the ranges of addresses"),
    switch_parameter("baseline", "Remember the present figures"),
    switch_parameter("summary.diff", "Print the summary, with the changes since the baseline"),
    switch_parameter("detail.diff", "The same, with the ranges of addresses"),
    {"scale", "1, KB, MB or GB", Parameter::Type::kText, Parameter::Form::kOption, "KB"}};

constexpr Command kCommands[] = {
    {"VM.native_memory", "Print the memory that each part of the VM takes.", "Low", native_memory,
     kParameters},
};

}  // namespace

Measurement measure_native_memory(Thread& thread) { return measure(thread, memory_areas(thread)); }

std::span<const Command> native_memory_commands() { return kCommands; }

}  // namespace bromo::diagnostics
