// The commands about generated code.
#include "api/diagnostics/report_file.h"
#include "api/diagnostics/tables.h"
#include "base/options/options.h"
#include "base/printable.h"
#include "base/text.h"
#include "code/code_listing.h"
#include "code/installer.h"
#include "heap/heap.h"
#include "threads/safepoint.h"

namespace bromo::diagnostics {
namespace {

Throws<std::string> code_list(Thread& /*thread*/, const Arguments& /*arguments*/) {
  std::string text;
  code::for_each_code([&](const Code& code) {
    if (code.state != CodeState::kInUse) return;
    text += format("{:#x} {:7} {}\n", code.start(), code.instructions.size(),
                   printable(code.display_name()));
  });
  return text;
}

Throws<std::string> code_cache(Thread& /*thread*/, const Arguments& /*arguments*/) {
  size_t total = 0;
  size_t wrappers = 0;
  size_t optimized = 0;
  code::for_each_code([&](const Code& code) {
    ++total;
    if (code.kind == CodeKind::kNativeWrapper) ++wrappers;
    if (code.kind == CodeKind::kOptimized) ++optimized;
  });
  const heap::PoolStatistics pool = heap::pool_statistics(heap::Pool::kCode);
  const heap::Usage& now = pool.current;
  const Address start = address_space.code_space;
  return format(
      "CodeCache: size={}Kb used={}Kb max_used={}Kb free={}Kb\n bounds [{:#018x}, {:#018x}, "
      "{:#018x}]\n"
      " nmethods={}, optimized={}, native_wrappers={}\nCompilation: {}\n",
      now.max / kKiB, now.used / kKiB, pool.peak.used / kKiB, (now.max - now.used) / kKiB, start,
      start + now.committed, start + now.max, total, optimized, wrappers,
      options().mode == ExecutionMode::kInterpretOnly ? "disabled (interpreter mode)" : "enabled");
}

// Only the index of the code space knows the stubs, which belong to no method.
Throws<std::string> perf_map(Thread& thread, const Arguments& arguments) {
  std::string text;
  {
    const WorldStop stop{thread, "perf map"};
    const Code* previous = nullptr;
    for (size_t offset = 0; offset < address_space.indexed_code_bytes;
         offset += size_t{1} << kCodeGranuleShift) {
      const Code* code = code_at(address_space.code_space + offset);
      if (code != nullptr && code != previous && code->method == nullptr)
        text += code::perf_map_line(*code);
      previous = code;
    }
    code::for_each_code([&](const Code& code) { text += code::perf_map_line(code); });
  }
  const std::string path = with_process_id(arguments.text("filename"));
  if (!write_report(thread, path, IfExists::kReplace, text)) return thread.thrown();
  return std::string{};
}

constexpr Parameter kMapParameters[] = {{"filename", "The file to write", Parameter::Type::kText,
                                         Parameter::Form::kOptionalArgument, "/tmp/perf-%p.map"}};

constexpr Command kCommands[] = {
    {"Compiler.codecache", "Print the size of the generated code.", "Low", code_cache},
    {"Compiler.codelist", "List the compiled methods, with address and size.", "Medium", code_list},
    {"Compiler.perfmap", "Write the names of the generated code, for perf.",
     "Medium: stops the program.", perf_map, kMapParameters},
};

}  // namespace

std::span<const Command> code_commands() { return kCommands; }

}  // namespace bromo::diagnostics
