#pragma once

#include "api/commands/commands.h"

namespace bromo::profiler {

// `bromo profile` sends these.
std::span<const commands::Command> profiler_commands();

}  // namespace bromo::profiler
