// The commands that measure the metadata and the linker's tables.
#include <optional>

#include "api/diagnostics/loader_census.h"
#include "api/diagnostics/scale.h"
#include "api/diagnostics/tables.h"
#include "base/options/options.h"
#include "heap/heap.h"
#include "layout/metadata/metadata_limit.h"
#include "linker/tables/table_statistics.h"

namespace bromo::diagnostics {
namespace {

class MetaspaceReport {
 public:
  // Without a scale, each size has its own.
  explicit MetaspaceReport(std::optional<Scale> scale) : scale_{scale} {}

  std::string totals() const {
    const size_t rest = used_bytes(Space::kMetadata);
    const size_t classes = used_bytes(Space::kClasses);
    const size_t rest_committed = committed_bytes(Space::kMetadata);
    const size_t classes_committed = committed_bytes(Space::kClasses);
    const auto space = [&](const char* name, size_t reserved, size_t committed) {
      return format("{:>17}: {:>13} reserved, {:>13} committed.\n", name, size(reserved),
                    size(committed));
    };
    const size_t limit = options().max_metadata_bytes;
    return parts("Usage, with symbols and the boot snapshot", rest, classes, " used.") +
           "Virtual space:\n" + space("Non-class space", kMetadataSpaceBytes, rest_committed) +
           space("Class space", kClassSpaceBytes, classes_committed) +
           space("Both", kMetadataSpaceBytes + kClassSpaceBytes,
                 rest_committed + classes_committed) +
           '\n' + parts("Chunk freelists", rest_committed - rest, classes_committed - classes, "") +
           format("MaxMetaspaceSize: {}\nCharged to it: {}\nCompressedClassSpaceSize: {}\n",
                  limit > INT64_MAX ? "unlimited" : size(limit), size(charged_metadata_bytes()),
                  size(kClassSpaceBytes));
  }

  std::string loaders(bool shows_each, bool shows_classes) const {
    const std::vector<LoaderEntry> census = take_loader_census();
    std::string each = shows_each ? "\nUsage per loader:\n" : "";
    size_t classes = 0;
    size_t used = 0;
    size_t waste = 0;
    for (const LoaderEntry& loader : census) {
      classes += loader.classes.size();
      used += loader.used_bytes();
      waste += loader.free_bytes;
      if (!shows_each) continue;
      each += format("  CLD {:#018x}: {}{}, {} classes, {} used, {} free\n", loader.record,
                     loader.name.empty() ? "" : format("\"{}\" ", loader.name), loader.type,
                     loader.classes.size(), size(loader.used_bytes()), size(loader.free_bytes));
      if (!shows_classes) continue;
      for (const std::string& name : loader.classes) each += format("      {}\n", name);
    }
    return format(
        "{}\nTotal Usage - {} loaders, {} classes: {} used\nWaste, at the ends of their chunks: "
        "{}\n",
        each, census.size(), classes, size(used), size(waste));
  }

 private:
  std::string size(size_t bytes) const {
    const Scale scale = scale_.value_or(scale_for(bytes));
    if (scale.bytes == 1) return format("{} bytes", bytes);
    return format("{:.2f} {}", static_cast<double>(bytes) / static_cast<double>(scale.bytes),
                  scale.suffix);
  }

  std::string parts(const char* title, size_t rest, size_t classes, const char* end) const {
    return format(
        "{0}:\n  Non-Class: {2:>13}{1}\n      Class: {3:>13}{1}\n       Both: {4:>13}{1}\n\n",
        title, end, size(rest), size(classes), size(rest + classes));
  }

  std::optional<Scale> scale_;
};

Throws<std::string> metaspace(Thread& thread, const Arguments& arguments) {
  std::optional<Scale> scale;
  if (arguments.text("scale") != "dynamic") {
    const auto chosen = parse_scale(thread, arguments.text("scale"));
    if (!chosen) return chosen.thrown();
    scale = *chosen;
  }
  const MetaspaceReport report{scale};
  if (arguments.is_set("basic")) return report.totals();
  return report.totals() +
         report.loaders(arguments.is_set("show-loaders"), arguments.is_set("show-classes"));
}

std::string describe_table(std::string_view title, const linker::TableStatistics& table) {
  return format(
      "{} statistics:\nNumber of buckets       : {:9} = {:9} bytes\nNumber of entries       : "
      "{:9}\n",
      title, table.buckets, table.bucket_bytes, table.entries);
}

std::string describe_texts(std::string_view title, const linker::TableStatistics& table) {
  return describe_table(title, table) +
         format(
             "Number of literals      : {:9} = {:9} bytes\nTotal footprint         : {:21} bytes\n",
             table.entries, table.text_bytes, table.bucket_bytes + table.text_bytes);
}

Throws<std::string> string_table(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return describe_texts("StringTable", linker::string_table_statistics());
}

Throws<std::string> symbol_table(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return describe_texts("SymbolTable", linker::symbol_table_statistics());
}

Throws<std::string> dictionaries(Thread& /*thread*/, const Arguments& /*arguments*/) {
  std::string text;
  for (const LoaderEntry& loader : take_loader_census()) {
    text +=
        describe_table(format("System Dictionary for {} class loader", loader.description),
                       {loader.dictionary_buckets, loader.dictionary_buckets * sizeof(Link<Class>),
                        loader.dictionary_entries});
  }
  return text;
}

constexpr Parameter kMetaspaceParameters[] = {
    switch_parameter("basic", "Print only the totals, which is quick"),
    switch_parameter("show-loaders", "Add a line for each loader"),
    switch_parameter("show-classes", "With show-loaders, list their classes"),
    {"scale", "1, KB, MB, GB or dynamic", Parameter::Type::kText, Parameter::Form::kOption,
     "dynamic"}};

constexpr const char* kBySize = "Medium: depends on the size of what it measures.";

constexpr Command kCommands[] = {
    {"VM.metaspace", "Print the memory that the metadata of classes takes.", kBySize, metaspace,
     kMetaspaceParameters},
    {"VM.stringtable", "Measure the table of interned strings.", kBySize, string_table},
    {"VM.symboltable", "Measure the table of the texts in class files.", kBySize, symbol_table},
    {"VM.systemdictionary", "Measure each loader's table of classes.", kBySize, dictionaries},
};

}  // namespace

std::span<const Command> metadata_commands() { return kCommands; }

}  // namespace bromo::diagnostics
