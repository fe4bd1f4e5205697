// The VM's own diagnostic commands, by subject.
#pragma once

#include "api/commands/commands.h"

namespace bromo::diagnostics {

using commands::argument;
using commands::Arguments;
using commands::Command;
using commands::Parameter;
using commands::switch_parameter;

std::span<const Command> agent_commands();
std::span<const Command> class_commands();
std::span<const Command> code_commands();
std::span<const Command> heap_commands();
std::span<const Command> metadata_commands();
std::span<const Command> native_memory_commands();
std::span<const Command> process_commands();
std::span<const Command> report_commands();
std::span<const Command> thread_commands();
std::span<const Command> vm_commands();

// What flags such as -XX:+PrintNMTStatistics ask for.
void print_exit_reports(Thread& thread);

// Replies "return code: N", with what the agent returned; or else why it was not loaded.
std::string load_agent(Thread& thread, const std::string& library, bool is_path,
                       const std::string& options);

}  // namespace bromo::diagnostics
