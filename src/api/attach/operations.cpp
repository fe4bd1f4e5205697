// Most operations are older spellings of diagnostic commands.
#include "api/attach/operations.h"

#include "api/commands/java_text.h"
#include "api/diagnostics/inspection.h"
#include "api/diagnostics/report_file.h"
#include "api/diagnostics/tables.h"
#include "base/options/flags.h"
#include "base/printable.h"
#include "runtime/frames/exceptions.h"

namespace bromo::attach {
namespace {

using commands::Command;
using diagnostics::Objects;

constexpr int kFailed = -1;

Throws<std::string> run(Thread& thread, const std::vector<std::string>& words) {
  return run_command(thread, words, Command::Reach::kLocal);
}

Throws<std::string> inspect_heap(Thread& thread, Objects objects, const std::string& path) {
  if (path.empty()) return print_histogram(thread, objects);
  if (!diagnostics::write_report(thread, path, IfExists::kRefuse, print_histogram(thread, objects)))
    return thread.thrown();
  return format("Heap inspection file created: {}\n", path);
}

Throws<std::string> reply_to(Thread& thread, const Request& request) {
  const std::string& name = request.operation;
  const auto& [first, second, third] = request.arguments;
  if (name == "jcmd") return run_commands(thread, first, Command::Reach::kLocal);
  if (name == "properties") return commands::system_properties(thread);
  if (name == "agentProperties") return commands::agent_properties(thread);
  if (name == "load") return diagnostics::load_agent(thread, first, second == "true", third);
  if (name == "threaddump")
    return diagnostics::print_threads(thread, first.find('l') != std::string::npos);
  if (name == "setflag") return run(thread, {"VM.set_flag", "flag=" + first, "value=" + second});
  if (name == "inspectheap") {
    return inspect_heap(thread, first == "-all" ? Objects::kAll : Objects::kReachable, second);
  }
  if (name == "dumpheap") {
    std::vector<std::string> words{"GC.heap_dump", "filename=" + first};
    if (second == "-all") words.push_back(second);
    if (third.find_first_not_of("0123456789") != std::string::npos) {
      return thread.raise(Error::kIllegalArgument, "Invalid compress level: '{}'", third);
    }
    if (!third.empty()) words.push_back("-gz=" + third);
    return run(thread, words);
  }
  if (name == "printflag") {
    const Flag* flag = find_flag(first);
    return flag != nullptr ? describe_flag(*flag) + '\n' : format("no such flag '{}'\n", first);
  }
  if (name == "datadump") {
    diagnostics::print_state(thread);
    return std::string{};
  }
  // That also keeps a client that asks for the version on the first.
  return thread.raise(Error::kIllegalArgument, "Operation {} not recognized", name);
}

}  // namespace

Reply perform(Thread& thread, const Request& request) {
  const HandleScope scope{thread};
  const auto text = reply_to(thread, request);
  if (text) return {0, *text};
  return {kFailed, to_standard_utf8(runtime::describe_exception(thread.take_exception().peek()))};
}

}  // namespace bromo::attach
