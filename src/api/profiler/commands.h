#pragma once

#include "api/attach/commands.h"

namespace bromo::profiler {

// `bromo profile` sends these.
std::span<const attach::Command> profiler_commands();

}  // namespace bromo::profiler
