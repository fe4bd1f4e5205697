// The reports that gather what other commands say: for a bug report, and at exit.
#include <csignal>

#include "api/diagnostics/tables.h"
#include "api/metrics/collections.h"
#include "api/metrics/gc_log.h"
#include "base/log/log_decorators.h"
#include "base/options/flags.h"
#include "base/options/vm_output.h"
#include "base/os/machine.h"
#include "base/os/native_symbols.h"
#include "base/os/signal_names.h"
#include "base/printable.h"
#include "base/text.h"
#include "code/installer.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint.h"
#include "threads/safepoint_statistics.h"

namespace bromo::diagnostics {
namespace {

Throws<std::string> run(Thread& thread, std::string_view line) {
  return commands::run_commands(thread, line, Command::Reach::kLocal);
}

// Oldest first.
std::vector<std::string> recent_compilations(Thread& thread) {
  std::vector<std::string> lines;
  const WorldStop stop{thread, "recent compilations"};  // The list has no lock.
  code::for_each_recent_code([&](const Code& code) {
    lines.insert(lines.begin(), format("{:#x} {}", code.start(), printable(code.display_name())));
  });
  return lines;
}

std::vector<std::string> recent_collections(Thread& /*thread*/) {
  std::vector<std::string> lines;
  for (const heap::Collection& collection : metrics::recent_collections()) {
    lines.push_back(format("{:.3f} {}",
                           os::to_millis(collection.end_nanos - os::start_nanos()) / 1000,
                           metrics::summary_of(collection)));
  }
  return lines;
}

struct EventLog {
  std::string_view name;
  const char* title;
  std::vector<std::string> (*read)(Thread& thread);
};

constexpr EventLog kEventLogs[] = {{"jit", "Compilation events", recent_compilations},
                                   {"gc", "GC Heap Usage History", recent_collections}};

Throws<std::string> events(Thread& thread, const Arguments& arguments) {
  const int64_t most = arguments.number("max");
  if (most < 0) return thread.raise(Error::kIllegalArgument, "max must not be negative.");
  std::string text;
  for (const EventLog& log : kEventLogs) {
    if (arguments.has("log") && arguments.text("log") != log.name) continue;
    std::vector<std::string> lines = log.read(thread);
    if (most != 0 && std::ssize(lines) > most) lines.erase(lines.begin(), lines.end() - most);
    text += format("{} ({} events):\n", log.title, lines.size());
    for (const std::string& line : lines) text += format("Event: {}\n", line);
    text += '\n';
  }
  if (text.empty())
    return thread.raise(Error::kIllegalArgument, "The log must be gc or jit, not '{}'.",
                        arguments.text("log"));
  return text;
}

std::string describe_signal_handlers() {
  std::string text;
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_DFL) continue;
    const std::string name = *signal_name(signal) != 0 ? format("SIG{}", signal_name(signal))
                                                       : format("signal {}", signal);
    text += format("{:>10}: {}\n", name,
                   action.sa_handler == SIG_IGN
                       ? "ignored"
                       : describe_native_address(address_of(action.sa_handler)));
  }
  return text;
}

std::string describe_resources() {
  const Machine machine = inspect_machine();
  const auto line = [](const char* whose, const Resources& resources) {
    const Resources none;
    return format(
        "{}: processors {}, memory {}\n", whose,
        resources.processors == none.processors ? "unlimited" : format("{}", resources.processors),
        resources.memory_bytes == none.memory_bytes ? "unlimited"
                                                    : format("{}M", resources.memory_bytes / kMiB));
  };
  return line("Host", machine.host) + line("Container", machine.container);
}

Throws<std::string> info(Thread& thread, const Arguments& /*arguments*/) {
  constexpr std::pair<const char*, const char*> kAnswers[] = {{"Version", "VM.version"},
                                                              {"Command Line", "VM.command_line"},
                                                              {"Uptime", "VM.uptime -date"},
                                                              {"Heap", "GC.heap_info"},
                                                              {"Metaspace", "VM.metaspace basic"},
                                                              {"Code", "Compiler.codecache"},
                                                              {"Events", "VM.events"},
                                                              {"Flags", "VM.flags"},
                                                              {"Logging", "VM.log list"},
                                                              {"Native memory", "VM.native_memory"},
                                                              {"Dynamic libraries", "VM.dynlibs"}};
  constexpr std::pair<const char*, const char*> kFiles[] = {{"Process", "/proc/self/status"},
                                                            {"Limits", "/proc/self/limits"},
                                                            {"Kernel", "/proc/version"},
                                                            {"Load average", "/proc/loadavg"},
                                                            {"Memory", "/proc/meminfo"}};
  std::string text;
  const auto add = [&](const char* title, std::string_view body) {
    text += format("{}:\n{}\n", title, body);
  };
  for (const auto& [title, line] : kAnswers) {
    const auto answer = run(thread, line);
    if (!answer) return answer;
    add(title, *answer);
  }
  const runtime::ThreadCounts threads = runtime::thread_counts();
  add("Java threads", format("{} live, {} of them daemons; {} at most; {} started\n", threads.live,
                             threads.daemons, threads.peak, threads.started));
  const SafepointStatistics safepoints = safepoint_statistics();
  add("Safepoints",
      format("{} in {:.3f}ms, {:.3f}ms of it to stop\n", safepoints.count,
             os::to_millis(safepoints.nanos), os::to_millis(safepoints.stopping_nanos)));
  const BlockedScope blocked{thread};
  add("Signal Handlers", describe_signal_handlers());
  add("Resources", describe_resources());
  for (const auto& [title, path] : kFiles) add(title, read_file(path).value_or("unknown\n"));
  return text;
}

constexpr Parameter kEventParameters[] = {
    {"log", "gc or jit; both by default"},
    {"max", "Print only so many of the newest; 0 for all", Parameter::Type::kNumber,
     Parameter::Form::kOption, "0"}};

constexpr Command kCommands[] = {
    {"VM.events", "Print the latest collections and compilations.", "Low", events,
     kEventParameters},
    {"VM.info", "Print the state of the VM and of its machine, for a bug report.", "Low", info},
};

}  // namespace

std::span<const Command> report_commands() { return kCommands; }

void print_exit_reports(Thread& thread) {
  constexpr std::pair<const char*, const char*> kReports[] = {
      {"PrintCodeCache", "Compiler.codecache"},
      {"PrintMemoryMapAtExit", "System.map"},
      {"PrintMetaspaceStatisticsAtExit", "VM.metaspace basic"},
      {"PrintNMTStatistics", "VM.native_memory scale=1"},
      {"PrintStringTableStatistics", "VM.symboltable\nVM.stringtable"},
      {"PrintVMInfoAtExit", "VM.info"}};
  for (const auto& [flag, lines] : kReports) {
    if (was_switched_on(flag)) write_text(vm_output(), run(thread, lines).value_or_default());
  }
}

}  // namespace bromo::diagnostics
