// The system properties that the VM defines, and those that the command line adds.
#pragma once

#include <string_view>

#include "base/options/options.h"
#include "base/status.h"

namespace bromo::vm {

// Adds the defaults before the command line is read, which may override them.
void add_default_properties(Options& options);
// Adds, after the command line is read, the properties that describe the VM and its options. No
// `-D` can change them.
void add_fixed_properties(Options& options, std::string_view library_version);

// A key that ends in a dot is numbered, once for each use.
void set_option_property(Options& options, std::string_view key, std::string_view value);

// Applies `-Dkey=value`.
Status set_user_property(Options& options, std::string_view key, std::string_view value);

}  // namespace bromo::vm
