// The commands about the process's memory, as the kernel and malloc see it.
#include <malloc.h>
#include <algorithm>
#include <cinttypes>
#include <cstdlib>

#include "api/diagnostics/memory_areas.h"
#include "api/diagnostics/report_file.h"
#include "api/diagnostics/tables.h"
#include "base/text.h"

namespace bromo::diagnostics {
namespace {

Throws<std::string> libraries(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return read_file("/proc/self/maps").value_or("");
}

struct Mapping {
  Address start = 0;
  Address end = 0;
  char access[5] = "";
  std::string_view file;
  size_t resident = 0;
  size_t swapped = 0;
};

// A mapping's line is followed by lines of the form "Key: N kB".
std::vector<Mapping> parse_mappings(std::string_view smaps) {
  std::vector<Mapping> mappings;
  for (std::string_view line : split(smaps, '\n')) {
    const std::string terminated{line};
    Mapping mapping;
    int file_offset = 0;
    if (std::sscanf(terminated.c_str(), "%" SCNxPTR "-%" SCNxPTR " %4s %*s %*s %*s %n",
                    &mapping.start, &mapping.end, mapping.access, &file_offset) == 3) {
      mapping.file = line.substr(file_offset);
      mappings.push_back(mapping);
    } else if (const bool is_resident = consume(line, "Rss:");
               !mappings.empty() && (is_resident || consume(line, "Swap:"))) {
      (is_resident ? mappings.back().resident : mappings.back().swapped) =
          std::strtoull(line.data(), nullptr, 10) * kKiB;
    }
  }
  return mappings;
}

std::string describe_mappings(Thread& thread) {
  const std::vector<MemoryArea> areas = memory_areas(thread);
  const BlockedScope blocked{thread};
  const std::string smaps = read_file("/proc/self/smaps").value_or("");
  std::string text = format("{:18} {:18} {:>13} prot {:>12} {:>12} {:16} file\n", "from", "to",
                            "size", "rss", "swap", "use");
  Mapping total;
  auto area = areas.begin();
  const std::vector<Mapping> mappings = parse_mappings(smaps);
  for (const Mapping& mapping : mappings) {
    while (area != areas.end() && area->start + area->bytes <= mapping.start) ++area;
    std::string use = "-";
    if (area != areas.end() && area->start < mapping.end) {
      use = area->thread_id != 0 ? format("{} {}", name_of(area->use), area->thread_id)
                                 : name_of(area->use);
    }
    text += format("{:#018x}-{:#018x} {:13} {} {:12} {:12} {:16} {}\n", mapping.start, mapping.end,
                   mapping.end - mapping.start, +mapping.access, mapping.resident, mapping.swapped,
                   use, mapping.file);
    total.resident += mapping.resident;
    total.swapped += mapping.swapped;
  }
  return text + format("\nNumber of mappings: {}\nrss: {}\nswap: {}\n", mappings.size(),
                       total.resident, total.swapped);
}

Throws<std::string> print_map(Thread& thread, const Arguments& /*arguments*/) {
  return describe_mappings(thread);
}

Throws<std::string> dump_map(Thread& thread, const Arguments& arguments) {
  const std::string path = with_process_id(arguments.text("-F"));
  if (!write_report(thread, path, IfExists::kReplace, describe_mappings(thread)))
    return thread.thrown();
  return format("Memory map dumped to \"{}\".\n", path);
}

Throws<std::string> malloc_state(Thread& thread, const Arguments& /*arguments*/) {
  char* bytes = nullptr;
  size_t size = 0;
  std::FILE* stream = open_memstream(&bytes, &size);
  if (stream == nullptr) return thread.raise(Error::kOutOfMemory, "Native memory");
  malloc_info(0, stream);
  std::fclose(stream);
  std::string text{bytes, size};
  std::free(bytes);
  return text;
}

Throws<std::string> trim_malloc(Thread& thread, const Arguments& /*arguments*/) {
  const BlockedScope blocked{thread};
  const auto footprint = [] { return process_bytes("VmRSS") + process_bytes("VmSwap"); };
  const size_t before = footprint();
  malloc_trim(0);
  const size_t after = footprint();
  return format("Trim native heap: RSS+Swap: {}M->{}M ({:+}K)\n", before / kMiB, after / kMiB,
                static_cast<int64_t>(after / kKiB - before / kKiB));
}

constexpr Parameter kDumpParameters[] = {{"-F", "The file to write", Parameter::Type::kText,
                                          Parameter::Form::kOption, "vm_memory_map_%p.txt"}};

constexpr const char* kWalksPages = "Medium: the kernel looks at each page.";

constexpr Command kCommands[] = {
    {"System.dump_map", "Write what System.map prints to a file.", kWalksPages, dump_map,
     kDumpParameters},
    {"System.map", "Print each mapping, with its resident size and what the VM uses it for.",
     kWalksPages, print_map},
    {"System.native_heap_info", "Print the state of malloc, in XML.", "Low", malloc_state},
    {"System.trim_native_heap", "Make malloc give its free memory back.", "Low", trim_malloc},
    {"VM.dynlibs", "Print the memory map, with the loaded libraries.", "Low", libraries},
};

}  // namespace

std::span<const Command> process_commands() { return kCommands; }

}  // namespace bromo::diagnostics
