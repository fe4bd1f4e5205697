// The options that Bromo accepts but does not obey, where a program or a script could notice.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace bromo::vm {

// Returns a warning for each ineffective option that no later option overrides.
std::vector<std::string> describe_ineffective_options(std::span<const std::string> arguments);

}  // namespace bromo::vm
