#include <malloc.h>

#include <map>

#include "api/commands/java_text.h"
#include "api/diagnostics/tables.h"
#include "api/launch.h"
#include "base/options/flags.h"
#include "base/os/os.h"
#include "base/printable.h"
#include "base/text.h"
#include "code/installer.h"
#include "heap/heap.h"
#include "linker/loaders/loaders.h"
#include "threads/safepoint.h"

namespace bromo::diagnostics {
namespace {

Throws<std::string> version(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return format("{} version {}\nJDK {}\n", api::startup_property("java.vm.name"),
                api::startup_property("java.vm.version"),
                api::startup_property("java.vm.specification.version"));
}

Throws<std::string> uptime(Thread& /*thread*/, const Arguments& /*arguments*/) {
  const int64_t millis = (os::monotonic_nanos() - os::start_nanos()) / os::kNanosPerMilli;
  return format("{}.{:03} s\n", millis / 1000, millis % 1000);
}

Throws<std::string> command_line(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return format("VM Arguments:\njvm_args: {}\njava_command: {}\njava_class_path (initial): {}\n",
                api::joined_vm_arguments(), api::startup_property("sun.java.command"),
                api::startup_property("java.class.path"));
}

Throws<std::string> flags(Thread& /*thread*/, const Arguments& arguments) {
  return arguments.is_set("-all") ? describe_flags() : describe_chosen_flags() + '\n';
}

Throws<std::string> change_flag(Thread& thread, const Arguments& arguments) {
  const std::string name = arguments.text("flag");
  const Flag* flag = find_flag(name);
  if (flag == nullptr || !flag->is_writable) {
    return thread.raise(Error::kIllegalArgument, "flag '{}' {}", name,
                        flag == nullptr ? "does not exist" : "cannot be changed");
  }
  const auto value = parse_flag_value(*flag, arguments.text("value"));
  if (!value || !set_flag(*flag, *value, FlagOrigin::kAttach)) {
    return thread.raise(Error::kIllegalArgument, "'{}' is not a value of flag '{}'",
                        arguments.text("value"), name);
  }
  return std::string{};
}

Throws<std::string> properties(Thread& thread, const Arguments& /*arguments*/) {
  return commands::system_properties(thread);
}

Throws<std::string> libraries(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return read_file("/proc/self/maps").value_or("");
}

// The kernel gives it in kilobytes.
std::string_view status_line(std::string_view status, std::string_view key) {
  for (std::string_view line : split(status, '\n')) {
    if (consume(line, key))
      return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
  }
  return "unknown";
}

Throws<std::string> native_memory(Thread& thread, const Arguments& arguments) {
  const std::string scale = arguments.text("scale");
  const auto unit = parse_size("1" + scale.substr(0, 1));
  if (!unit || scale.size() != 2) {
    return thread.raise(Error::kIllegalArgument, "The scale must be KB, MB or GB, not '{}'.",
                        scale);
  }
  std::string rows;
  heap::Usage total{};
  const auto add = [&](const char* name, heap::Usage usage) {
    rows += format("-{:>26} (reserved={}{}, committed={}{})\n", name, usage.max / *unit, scale,
                   usage.committed / *unit, scale);
    total.max += usage.max;
    total.committed += usage.committed;
  };
  add("Java Heap", heap::usage());
  add("Class", heap::pool_statistics(heap::Pool::kClasses).current);
  add("Metaspace",
      {used_bytes(Space::kMetadata), committed_bytes(Space::kMetadata), kMetadataSpaceBytes});
  add("Code", heap::pool_statistics(heap::Pool::kCode).current);

  size_t stack_bytes = 0;
  {
    const ThreadListScope list{thread};
    for (const Thread* each = first_thread(); each != nullptr; each = each->next) {
      stack_bytes += each->stack_top - each->stack_bottom;
    }
  }
  add("Thread", {0, stack_bytes, stack_bytes});
  const struct mallinfo2 allocator = mallinfo2();
  add("Malloc", {0, allocator.uordblks + allocator.hblkhd, allocator.arena + allocator.hblkhd});
  const std::string status = read_file("/proc/self/status").value_or("");
  return format(
      "Native Memory Tracking:\n\nTotal: reserved={}{}, committed={}{}\nResident: {}\n\n{}",
      total.max / *unit, scale, total.committed / *unit, scale, status_line(status, "VmRSS:"),
      rows);
}

Throws<std::string> loader_statistics(Thread& /*thread*/, const Arguments& /*arguments*/) {
  std::map<const Loader*, size_t> counts;
  linker::for_each_class([&](const Class& type) { ++counts[type.loader]; });
  std::string text = " Classes  Loader\n";
  for (const auto& [loader, count] : counts) {
    text += format("{:8}  {}\n", count, printable(linker::describe_loader(*loader)));
  }
  return text + format("Total = {}\n", counts.size());
}

Throws<std::string> code_list(Thread& /*thread*/, const Arguments& /*arguments*/) {
  std::string text;
  code::for_each_code([&](const Code& code) {
    if (code.state != CodeState::kInUse) return;
    text += format("{:#x} {:7} {}\n", code.start(), code.instructions.size(),
                   printable(code.display_name()));
  });
  return text;
}

constexpr Parameter kFlagsParameters[] = {switch_parameter("-all", "Print every flag")};
constexpr Parameter kSetFlagParameters[] = {
    argument("flag", "Its name"),
    argument("value", "Its new value", Parameter::Form::kOptionalArgument)};
constexpr Parameter kMemoryParameters[] = {
    switch_parameter("summary", "Accepted: the summary is all that there is"),
    {"scale", "KB, MB or GB", Parameter::Type::kText, Parameter::Form::kOption, "KB"}};

constexpr Command kCommands[] = {
    {"Compiler.codelist", "List the compiled methods, with address and size.", "Medium", code_list},
    {"VM.classloader_stats", "Count the classes of each loader.", "Low", loader_statistics},
    {"VM.command_line", "Print the command line that started the VM.", "Low", command_line},
    {"VM.dynlibs", "Print the memory map, with the loaded libraries.", "Low", libraries},
    {"VM.flags", "Print the flags that are not at their defaults.", "Low", flags, kFlagsParameters},
    {"VM.native_memory", "Print the memory that each part of the VM takes.", "Low", native_memory,
     kMemoryParameters},
    {"VM.set_flag", "Change a writable flag.", "Low", change_flag, kSetFlagParameters},
    {"VM.system_properties", "Print the system properties.", "Low", properties},
    {"VM.uptime", "Print how long the VM has run.", "Low", uptime},
    {"VM.version", "Print the version of the VM.", "Low", version},
};

}  // namespace

std::span<const Command> vm_commands() { return kCommands; }

}  // namespace bromo::diagnostics
