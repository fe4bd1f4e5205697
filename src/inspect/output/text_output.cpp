// Whatever came from the target goes through `printable`.
#include <map>

#include "base/format.h"
#include "base/printable.h"
#include "base/text.h"
#include "inspect/io/size_text.h"
#include "inspect/output/output.h"

namespace bromo::inspect {
namespace {

void add_children(const RetainedNode& parent, size_t total_bytes, size_t depth, std::string& text) {
  for (const RetainedNode& node : parent.children) {
    std::string label =
        node.objects == 1 ? format("{} @{:#x}", node.description, node.address) : node.description;
    if (!node.held_by.empty()) {
      label = depth == 0 ? format("{} ({})", label, node.held_by)
                         : format("{}: {}", node.held_by, label);
    }
    text += format("{:>10} {:5.1f}% {:>10}  {:{}}{}\n", size_text(node.retained_bytes),
                   percent_of(node.retained_bytes, total_bytes), size_text(node.shallow_bytes), "",
                   2 * depth, printable(label));
    add_children(node, total_bytes, depth + 1, text);
  }
}

std::string step_text(const PathStep& step, bool is_root) {
  const std::string object = format("{} @{:#x}", step.description, step.address);
  const std::string gap =
      step.skipped_before == 0 ? "" : format("    ... {:L} more\n", step.skipped_before);
  return gap +
         printable(is_root ? format("  {} ({})", object, step.via)
                           : format("    {}: {}", step.via, object)) +
         '\n';
}

std::string path_text(std::span<const PathStep> steps) {
  std::string text;
  for (const PathStep& step : steps) text += step_text(step, &step == steps.data());
  return text;
}

std::string growth_text(size_t before, size_t after) {
  return after >= before ? '+' + size_text(after - before) : '-' + size_text(before - after);
}

std::string changes_text(const char* heading, std::span<const Change> changes) {
  std::string text = format("\n    change     before      after      objects  {}\n", heading);
  for (const auto& [name, before, after] : changes) {
    text += format("{:>10} {:>10} {:>10} {:+12L}  {}\n", growth_text(before.bytes, after.bytes),
                   size_text(before.bytes), size_text(after.bytes),
                   growth(before.objects, after.objects), printable(name));
  }
  return changes.empty() ? "" : text;
}

std::string method_text(const MethodDetails& method) {
  std::string text = format("{}\n  tier: {}, deoptimized {} times\n", printable(method.name),
                            method.tier, method.deoptimizations);
  if (!method.maps.empty()) text += "  slots with references before each call, unless optimized:\n";
  for (const CallMap& map : method.maps) {
    text += format("    bci {}, line {}: {{", map.bci, map.line);
    for (const uint32_t slot : map.slots) text += format(" {}", slot);
    text += " }\n";
  }
  for (const CodeDetails& code : method.code) {
    text += format("\n{}, {} bytes\n", printable(code.name), code.bytes);
    if (!code.inlined.empty()) text += "  inlined:\n";
    for (const std::string& line : code.inlined) text += format("    {}\n", printable(line));
    for (const std::string_view line : split(code.listing, '\n')) text += printable(line) + '\n';
  }
  return text;
}

}  // namespace

std::string to_text(const heapwalk::ThreadDump& dump) {
  return format_thread_dump(dump, {.tiers = true});
}

std::string to_text(const heapwalk::Histogram& histogram) { return format_histogram(histogram); }

std::string to_text(const RetainedNode& heap) {
  std::string text =
      format("{} in {:L} reachable objects\n\n  retained  share    shallow  object\n",
             size_text(heap.retained_bytes), heap.objects);
  add_children(heap, heap.retained_bytes, 0, text);
  return text;
}

std::string to_text(const Suspects& result) {
  std::string text;
  for (const Suspect& suspect : result.suspects) {
    text += format("{}{}\n", text.empty() ? "" : "\n", printable(suspect.summary));
    if (!suspect.contents.empty()) text += printable(suspect.contents) + '\n';
    text += path_text(suspect.path);
  }
  return text.empty() ? "Nothing retains a tenth of the heap.\n" : text;
}

std::string to_text(const Comparison& comparison) {
  const auto& [name, before, after] = comparison.total;
  return format("{} in {:+L} reachable objects, from {} to {}\n",
                growth_text(before.bytes, after.bytes), growth(before.objects, after.objects),
                size_text(before.bytes), size_text(after.bytes)) +
         changes_text("retained by", comparison.holders) +
         changes_text("class", comparison.classes);
}

std::string to_text(const Paths& result) {
  if (result.objects == 0) return "Not reachable.\n";
  std::string text;
  for (const Path& path : result.paths) {
    if (result.objects > 1) {
      text += format("{}{:L} of {:L} are held like this one:\n", text.empty() ? "" : "\n",
                     path.objects, result.objects);
    }
    text += path_text(path.steps);
  }
  return text;
}

std::string to_text(const ObjectDetails& object) {
  std::string text = format("{} @{:#x}, {:L} bytes\n", printable(object.description),
                            object.address, object.bytes);
  if (const auto& header = object.header) {
    text +=
        format("header {:#010x}\n  class      {}, id {}\n  collector  {:#04x}\n", header->header,
               printable(object.type), header->class_id, header->collector_bits);
    text += format("  hash       {}\n  lock       {}\n", header->hash, printable(header->lock));
  }
  for (const FieldRow& field : object.fields) {
    const char* gap = field.type.empty() ? "" : " ";
    const std::string offset = field.offset ? format("{:6}", *field.offset) : "";
    text += printable(format("{}  {}{}{} = {}", offset, field.type, gap, field.name, field.value)) +
            '\n';
  }
  if (object.omitted_elements != 0)
    text += format("{:8}... {:L} more\n", "", object.omitted_elements);
  return text;
}

std::string to_text(const RegionMap& map) {
  struct Total {
    size_t regions;
    size_t used_bytes;
    size_t live_bytes;
  };
  std::map<std::string, Total> totals;
  std::string text = "      start  kind           used       live\n";
  for (const RegionRow& row : map.regions) {
    text += format("{:#11x}  {:8} {:>10} {:>10}\n", row.start, row.kind, size_text(row.used_bytes),
                   size_text(row.live_bytes));
    Total& total = totals[row.kind];
    total = {total.regions + 1, total.used_bytes + row.used_bytes,
             total.live_bytes + row.live_bytes};
  }
  text += "\n    regions  kind           used       live\n";
  for (const auto& [kind, total] : totals) {
    text += format("{:11L}  {:8} {:>10} {:>10}\n", total.regions, kind, size_text(total.used_bytes),
                   size_text(total.live_bytes));
  }
  text += format(
      "\nRegions are {} each, in a heap of at most {}. The collector is {}.\n\nOutside the heap:\n",
      size_text(map.region_bytes), size_text(map.max_heap_bytes), map.phase);
  for (const MemoryUse& use : map.outside_heap)
    text += format("  {:16}{:>10}\n", use.name, size_text(use.bytes));
  if (map.resident_bytes != 0)
    text += format("\nThe process has {} resident.\n", size_text(map.resident_bytes));
  return text;
}

std::string to_text(const Methods& result) {
  std::string text;
  for (const MethodDetails& method : result.methods)
    text += (text.empty() ? "" : "\n") + method_text(method);
  return text;
}

}  // namespace bromo::inspect
