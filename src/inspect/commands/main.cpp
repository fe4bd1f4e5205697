// The command line of `bromo`. docs/inspecting.md and docs/profiling.md describe the commands.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstring>
#include <filesystem>

#include "base/version.h"
#include "inspect/commands/commands.h"
#include "inspect/io/fault_guard.h"
#include "inspect/io/terminal.h"

namespace bromo::inspect {
namespace {

// Every command of a JDK passes these questions on to the VM.
[[noreturn]] void ask_java(const char* option) {
  const auto java = std::filesystem::read_symlink("/proc/self/exe").replace_filename("java");
  execl(java.c_str(), java.c_str(), option, nullptr);
  fail("cannot run {}: {}", java.string(), std::strerror(errno));
}

constexpr const char* kAnyHeap = "A process id, a core file, or a heap dump";
constexpr const char* kVm = "A process id, or a core file";

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(1);
    app_.option_defaults()->always_capture_default();
    add_thread_and_code_commands();
    add_heap_commands();
    add_file_commands();
    add_cache_command();
  }

  int run(int count, char** words) {
    if (count == 1) return app_.exit(CLI::CallForHelp{});
    const std::string_view first = words[1];
    if (first == "-version" || first == "--version") {
      print(stdout, "bromo {}\n", kVmVersion);
      return 0;
    }
    if (first == "-J-version" || first == "-J-fullversion") {
      ask_java(words[1] + std::strlen("-J"));
    }
    CLI11_PARSE(app_, count, words);
    if (!run_guarded([&] { chosen_(request_); })) {
      fail("{} is too damaged for this command", request_.target);
    }
    return 0;
  }

 private:
  using Action = void (*)(const Request&);

  CLI::App& add(const char* name, const char* description, Action action,
                const char* target = kAnyHeap) {
    CLI::App& command = *app_.add_subcommand(name, description);
    command.add_option("TARGET", request_.target, target)->required();
    command.callback([this, action] { chosen_ = action; });
    return command;
  }

  CLI::App& add_printing(const char* name, const char* description, Action action,
                         const char* target = kAnyHeap) {
    CLI::App& command = add(name, description, action, target);
    command.add_flag("--json", request_.json, "Print JSON");
    return command;
  }

  CLI::App& with_file(CLI::App& command, const char* description) {
    command.add_option("FILE", request_.file, description)->required();
    command.add_flag("-f,--force", request_.force, "Replace the file if it exists");
    return command;
  }

  void add_thread_and_code_commands() {
    CLI::App& threads = add_printing("threads", "Stacks, locks and deadlocks", show_threads);
    threads.add_flag("--locals", request_.locals, "Also local variables");
    threads.add_flag("--native", request_.native, "Also native frames and the VM's own threads");
    threads.add_flag("--virtual", request_.virtual_threads, "Also unmounted virtual threads");

    add_printing("code", "A method's tier, inlining, machine code and reference maps", show_code,
                 kVm)
        .add_option("METHOD", request_.subject,
                    "Such as HashMap.get or java.lang.String.charAt(I)C")
        ->required();
  }

  void add_heap_commands() {
    add_printing("histogram", "Reachable objects by class", show_histogram)
        .add_flag("--all", request_.all, "Count garbage too");

    CLI::App& retained = add_printing("retained", "What holds the memory", show_retained);
    retained
        .add_option("--min", request_.min_percent, "Leave out what retains a smaller percentage")
        ->check(CLI::Range(0.001, 100.0));
    retained.add_option("--depth", request_.depth, "Levels of the tree")->check(CLI::Range(1, 200));

    add_printing("suspects", "What looks like a leak", show_suspects);

    CLI::App& compare =
        add_printing("compare", "What has grown between two heaps", show_comparison);
    compare.add_option("LATER", request_.subject, kAnyHeap)->required();
    compare.add_option("--rows", request_.rows, "How many of the largest changes to print");

    CLI::App& why = add_printing("why", "The shortest paths from roots to objects", show_paths);
    why.add_option("CLASS|ADDRESS", request_.subject, "Such as Session, byte[] or 0x80001230")
        ->required();
    why.add_option("--paths", request_.paths, "How many ways to show for a class");

    CLI::App& object = add_printing("object", "An object's header, class and fields", show_object);
    object.add_option("ADDRESS", request_.subject, "Such as 0x80001230")->required();
    object.add_option("--elements", request_.elements, "How much of an array to show");

    add_printing("regions", "The heap's regions, and the memory outside it", show_regions, kVm);
  }

  void add_file_commands() {
    with_file(add("dump", "Write a heap dump in HPROF format", write_dump, kVm),
              "Compressed if it ends in .gz")
        .add_flag("--all", request_.all, "Include garbage");
    with_file(add("report", "Write a page with leak suspects, objects and threads", write_report),
              "An HTML file");

    with_file(add("recording", "Write a page with the timeline of a flight recording",
                  write_recording_page, "A .jfr file"),
              "An HTML file; by default, beside the recording")
        .get_option("FILE")
        ->required(false);

    with_file(
        add("recover", "Write the flight recording of a hung or dead JVM", recover_recording, kVm),
        "A .jfr file");

    CLI::App& profile =
        with_file(add("profile", "Sample a running program", write_profile, "A process id"),
                  "A flame graph if it ends in .html, else collapsed stacks");
    profile.add_option("-s,--seconds", request_.seconds, "For how long; Ctrl-C ends it sooner");
    profile.add_option("-e,--event", request_.event, "What to sample")
        ->check(CLI::IsMember({"cpu", "wall", "alloc"}));
    profile.add_option("--hertz", request_.hertz, "Samples a second for each thread");
  }

  void add_cache_command() {
    CLI::App& cache = *app_.add_subcommand("cache", "List the application cache's files");
    cache.add_flag("--clear", request_.clear, "Remove them");
    cache.add_option("--dir", request_.file, "The folder, if it is not the user's own");
    cache.callback([this] { chosen_ = show_or_clear_cache; });
  }

  CLI::App app_{"Looks inside a Bromo JVM that is running, hung or dead.", "bromo"};
  Request request_;
  Action chosen_ = nullptr;
};

}  // namespace
}  // namespace bromo::inspect

int main(int count, char** words) { return bromo::inspect::CommandLine{}.run(count, words); }
