// The commands that start agents: the JDK's own for JMX, and the user's.
#include <array>

#include "api/commands/java_text.h"
#include "api/diagnostics/tables.h"
#include "api/jvmti/agents.h"
#include "linker/classes/members.h"
#include "linker/loading/loading.h"
#include "linker/resolution/linking.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"

namespace bromo::diagnostics {
namespace {

linker::BootMethod load_module{library::modules_class, "loadModule",
                               "(Ljava/lang/String;)Ljava/lang/Module;"};

// The program's module graph may have left the agent out.
Throws<JavaValue> call_jmx_agent(Thread& thread, const char* name, const char* descriptor,
                                 std::initializer_list<JavaValue> arguments = {}) {
  const auto module_name = linker::new_string(thread, "jdk.management.agent");
  if (!module_name || !load_module.call(thread, {*module_name})) return thread.thrown();
  const auto agent =
      linker::load_class(thread, linker::system_loader(), "jdk/internal/agent/Agent");
  if (!agent || !linker::initialize_class(thread, **agent)) return thread.thrown();
  const Method* method = linker::find_declared_method(**agent, name, descriptor);
  if (method == nullptr) return thread.raise(Error::kNoSuchMethod, "{}", name);
  return call_java(thread, *method, arguments);
}

Throws<std::string> no_text(Throws<JavaValue> result) {
  if (!result) return result.thrown();
  return std::string{};
}

constexpr auto kStartParameters = [] {
  constexpr const char* kProperties[] = {"config.file",
                                         "jdp.address",
                                         "jdp.name",
                                         "jdp.pause",
                                         "jdp.port",
                                         "jdp.source_addr",
                                         "jdp.ttl",
                                         "jmxremote.access.file",
                                         "jmxremote.authenticate",
                                         "jmxremote.autodiscovery",
                                         "jmxremote.host",
                                         "jmxremote.login.config",
                                         "jmxremote.password.file",
                                         "jmxremote.port",
                                         "jmxremote.registry.ssl",
                                         "jmxremote.rmi.port",
                                         "jmxremote.ssl",
                                         "jmxremote.ssl.config.file",
                                         "jmxremote.ssl.enabled.cipher.suites",
                                         "jmxremote.ssl.enabled.protocols",
                                         "jmxremote.ssl.need.client.auth"};
  std::array<Parameter, std::size(kProperties)> parameters{};
  for (size_t i = 0; i < parameters.size(); ++i) {
    parameters[i] = {kProperties[i], "The property of that name under com.sun.management"};
  }
  return parameters;
}();

Throws<std::string> start_remote(Thread& thread, const Arguments& arguments) {
  std::string properties;
  for (const Parameter& parameter : kStartParameters) {
    if (!arguments.has(parameter.name)) continue;
    properties += format("{}com.sun.management.{}={}", properties.empty() ? "" : ",",
                         parameter.name, arguments.text(parameter.name));
  }
  const auto text = linker::new_string(thread, properties);
  if (!text) return text.thrown();
  return no_text(
      call_jmx_agent(thread, "startRemoteManagementAgent", "(Ljava/lang/String;)V", {*text}));
}

Throws<std::string> start_local(Thread& thread, const Arguments& /*arguments*/) {
  return no_text(call_jmx_agent(thread, "startLocalManagementAgent", "()V"));
}

Throws<std::string> stop_remote(Thread& thread, const Arguments& /*arguments*/) {
  return no_text(call_jmx_agent(thread, "stopRemoteManagementAgent", "()V"));
}

Throws<std::string> status(Thread& thread, const Arguments& /*arguments*/) {
  return commands::text_of(
      call_jmx_agent(thread, "getManagementAgentStatus", "()Ljava/lang/String;"));
}

Throws<std::string> agent_load(Thread& thread, const Arguments& arguments) {
  const std::string path = arguments.text("library");
  const std::string options = arguments.text("options");
  if (!path.ends_with(".jar")) return load_agent(thread, path, true, options);
  return load_agent(thread, "instrument", false, options.empty() ? path : path + '=' + options);
}

Throws<std::string> data_dump(Thread& thread, const Arguments& /*arguments*/) {
  jvmti::request_data_dump(thread);
  return std::string{};
}

constexpr Parameter kLoadParameters[] = {
    argument("library", "The path of a native agent, or of a Java agent's jar"),
    argument("options", "What to pass to the agent", Parameter::Form::kOptionalArgument)};

constexpr Command::Reach kLocal = Command::Reach::kLocal;

constexpr Command kCommands[] = {
    {"JVMTI.agent_load", "Load an agent.", "Depends on the agent.", agent_load, kLoadParameters,
     kLocal},
    {"JVMTI.data_dump", "Ask the agents to dump their data.", "Depends on the agents.", data_dump},
    {"ManagementAgent.start", "Accept JMX connections from the network.", "Low", start_remote,
     kStartParameters, kLocal},
    {"ManagementAgent.start_local",
     "Accept JMX connections from this machine.",
     "Low",
     start_local,
     {},
     kLocal},
    {"ManagementAgent.status", "Print the state of the JMX agent.", "Low", status},
    {"ManagementAgent.stop",
     "Stop accepting JMX connections from the network.",
     "Low",
     stop_remote,
     {},
     kLocal},
};

}  // namespace

std::string load_agent(Thread& thread, const std::string& library, bool is_path,
                       const std::string& options) {
  const jvmti::AttachOutcome outcome = jvmti::attach_agent(
      thread, {library, options.empty() ? std::nullopt : std::optional{options}, is_path});
  if (!outcome.failure.empty()) return outcome.failure + '\n';
  return format("return code: {}\n", outcome.return_code);
}

std::span<const Command> agent_commands() { return kCommands; }

}  // namespace bromo::diagnostics
