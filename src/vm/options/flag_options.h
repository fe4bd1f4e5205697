// The command line's options that start with `-XX:`.
#pragma once

#include <string_view>

#include "base/options/flags.h"
#include "base/status.h"

namespace bromo::vm {

// Applies the text that follows `-XX:`.
Status apply_flag_option(std::string_view text, FlagOrigin origin, Options& options);

}  // namespace bromo::vm
