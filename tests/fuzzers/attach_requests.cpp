// The bytes of a client, through the protocol, the operations and the parser of diagnostic
// commands. What those would do to a VM, which includes writing files and loading agents, is
// replaced here by commands that have every form and type of parameter and read them all.
#include <sys/socket.h>
#include <unistd.h>

#include "api/attach/protocol.h"
#include "api/commands/java_text.h"
#include "api/diagnostics/inspection.h"
#include "api/diagnostics/tables.h"
#include "base/options/flags.h"
#include "fuzzers/fuzzer.h"
#include "runtime/frames/exceptions.h"
#include "threads/stubs.h"

namespace bromo::diagnostics {
namespace {

using Form = Parameter::Form;
using Type = Parameter::Type;

std::string last_error;

constexpr Parameter kDumpParameters[] = {
    switch_parameter("-all", ""),
    {"-gz", "", Type::kNumber},
    {"-format", "", Type::kText, Form::kOption, "plain"},
    argument("filename", ""),
    {"count", "", Type::kNumber, Form::kOptionalArgument, "1"}};

Throws<std::string> dump(Thread& /*thread*/, const Arguments& arguments) {
  BROMO_CHECK(arguments.has("filename") && arguments.has("-format") && arguments.has("count"));
  BROMO_CHECK(arguments.text("-all") == (arguments.is_set("-all") ? "true" : "false"));
  return format("{} {}\n", arguments.text("filename"), arguments.number("-gz"));
}

constexpr Parameter kFlagParameters[] = {argument("flag", ""),
                                         argument("value", "", Form::kOptionalArgument)};

Throws<std::string> change_flag(Thread& /*thread*/, const Arguments& arguments) {
  const Flag* flag = find_flag(arguments.text("flag"));
  if (flag == nullptr || !flag->is_writable) return std::string{};
  if (const auto value = parse_flag_value(*flag, arguments.text("value"))) {
    set_flag(*flag, *value, FlagOrigin::kAttach);
  }
  return describe_flag(*flag);
}

constexpr Command kCommands[] = {{"GC.heap_dump", "", "", dump, kDumpParameters},
                                 {"VM.set_flag", "", "", change_flag, kFlagParameters}};
constexpr commands::Table kTables[] = {[] { return std::span<const Command>{kCommands}; }};

Thread& start_thread() {
  hooks.raise = [](Thread& thread, Error /*error*/, const std::string* message, Handle /*cause*/) {
    last_error = *message;
    thread.pending_exception = Ref::from_bits(1);
  };
  commands::tables = kTables;
  return Thread::attach();
}

}  // namespace

std::string load_agent(Thread& /*thread*/, const std::string& library, bool /*is_path*/,
                       const std::string& options) {
  return library + options;
}
std::string print_threads(Thread& /*thread*/, bool /*with_synchronizers*/) { return {}; }
std::string print_histogram(Thread& /*thread*/, Objects /*objects*/) { return {}; }
void print_state(Thread& /*thread*/) {}

}  // namespace bromo::diagnostics

bromo::Throws<std::string> bromo::commands::system_properties(Thread& /*thread*/) {
  return std::string{};
}
bromo::Throws<std::string> bromo::commands::agent_properties(Thread& /*thread*/) {
  return std::string{};
}
std::string bromo::runtime::describe_exception(Ref /*throwable*/) {
  return diagnostics::last_error;
}

// The linker sends OutputFile's call here, so that no request makes a file.
extern "C" int __wrap_mkostemp(char* /*pattern*/, int /*flags*/) {
  errno = EACCES;
  return -1;
}

void bromo::fuzzers::try_input(Input input) {
  static Thread& thread = diagnostics::start_thread();
  int ends[2];
  BROMO_CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
  const auto [client, server] = ends;
  BROMO_CHECK(send(client, input.data(), input.size(), 0) == std::ssize(input));
  shutdown(client, SHUT_WR);
  if (const auto request = attach::receive_request(server)) {
    const attach::Reply reply = perform(thread, *request);
    BROMO_CHECK(!thread.has_exception() && (reply.status == 0 || !reply.text.empty()));
    send_reply(server, reply);
    char status = 0;
    BROMO_CHECK(recv(client, &status, 1, 0) == 1 && status == (reply.status == 0 ? '0' : '-'));
  }
  close(client);
  close(server);
}
