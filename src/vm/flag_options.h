// The command line's options that start with `-XX:`.
#pragma once

#include <string>
#include <string_view>

#include "base/options.h"

namespace bromo::vm {

// Applies what follows `-XX:`. Returns the complaint about it, or nothing.
std::string apply_flag_option(std::string_view text, Options& options);

}  // namespace bromo::vm
