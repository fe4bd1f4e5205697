#include "api/commands/java_text.h"
#include "api/diagnostics/inspection.h"
#include "api/diagnostics/tables.h"
#include "base/text.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/strings.h"

namespace bromo::diagnostics {
namespace {

constexpr const char* kDumperDescriptor = "(Ljava/lang/String;Z)[B";
constinit linker::BootClass dumper_class{"jdk/internal/vm/ThreadDumper"};
linker::BootMethod dump_as_text{dumper_class, "dumpThreads", kDumperDescriptor};
linker::BootMethod dump_as_json{dumper_class, "dumpThreadsToJson", kDumperDescriptor};

constinit linker::BootClass virtual_class{"jdk/internal/vm/JcmdVThreadCommands"};
linker::BootMethod describe_pollers{virtual_class, "printPollers", "()[B"};
linker::BootMethod describe_scheduler{virtual_class, "printScheduler", "()[B"};

template <linker::BootMethod& kMethod>
Throws<std::string> ask_library(Thread& thread, const Arguments& /*arguments*/) {
  return commands::text_of(kMethod.call(thread));
}

Throws<std::string> print_stacks(Thread& thread, const Arguments& arguments) {
  return print_threads(thread, arguments.is_set("-l"));
}

Throws<std::string> dump_to_file(Thread& thread, const Arguments& arguments) {
  const std::string style = arguments.text("-format");
  if (style != "plain" && style != "json") {
    return thread.raise(Error::kIllegalArgument, "The format must be plain or json, not '{}'.",
                        style);
  }
  const auto path = linker::new_string(thread, with_process_id(arguments.text("filepath")));
  if (!path) return path.thrown();
  linker::BootMethod& dump = style == "json" ? dump_as_json : dump_as_text;
  return commands::text_of(dump.call(thread, {*path, arguments.is_set("-overwrite")}));
}

constexpr Parameter kPrintParameters[] = {
    switch_parameter("-l", "Also list the java.util.concurrent locks that each thread owns"),
    switch_parameter("-e", "Accepted, and adds nothing")};

constexpr Parameter kDumpParameters[] = {
    switch_parameter("-overwrite", "Replace the file if it exists"),
    {"-format", "plain or json", Parameter::Type::kText, Parameter::Form::kOption, "plain"},
    argument("filepath", "The file to write")};

constexpr Command kCommands[] = {
    {"Thread.print", "Print the stacks and locks of the running threads, and any deadlocks.",
     "Medium: stops the program, with -l for as long as a walk of the heap takes.", print_stacks,
     kPrintParameters},
    {"Thread.dump_to_file", "Write the stacks of all threads, virtual ones too, to a file.",
     "Medium: depends on the number of threads.", dump_to_file, kDumpParameters},
    {"Thread.vthread_pollers", "Print the threads that wait for the I/O of virtual threads.", "Low",
     ask_library<describe_pollers>},
    {"Thread.vthread_scheduler", "Print the state of the scheduler of virtual threads.", "Low",
     ask_library<describe_scheduler>},
};

}  // namespace

std::span<const Command> thread_commands() { return kCommands; }

}  // namespace bromo::diagnostics
