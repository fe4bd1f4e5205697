// From the launcher's arguments to Options. docs/options.md lists them.
#pragma once

#include <string>
#include <vector>

#include "base/options/flags.h"
#include "base/os/machine.h"
#include "base/status.h"

namespace bromo::vm {

struct CommandLine {
  std::vector<std::string> arguments;
  std::vector<FlagOrigin> origins;  // The origin of each argument, once the arguments are expanded.
  bool ignore_unrecognized = false;
  std::string from_image;  // What `jlink --add-options` has stored.
  std::string library_version;
  std::string flags_from_files;  // Separated by spaces; set by `expand_command_line`.
};

// Puts the image's options and JAVA_TOOL_OPTIONS before the arguments and _JAVA_OPTIONS after them,
// and replaces each `-XX:VMOptionsFile=` with what the file says.
Status expand_command_line(CommandLine& command_line);

// Fills `options`, whose `java_home` is set, with the VM's own system properties too.
Status parse_command_line(const CommandLine& command_line, const Machine& machine,
                          Options& options);

}  // namespace bromo::vm
