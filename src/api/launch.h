// How the VM was started, in the words that tools show.
#pragma once

#include "base/options/options.h"

namespace bromo::api {

// Empty if the command line and the VM set no such property.
inline std::string startup_property(std::string_view key) {
  std::string found;
  for (const auto& [name, value] : options().properties) {
    if (name == key) found = value;
  }
  return found;
}

// What `-XX:Flags=` files say, separated by spaces.
[[clang::no_destroy]] inline std::string flags_from_files;

inline std::string joined_vm_arguments() {
  std::string text;
  for (const std::string& argument : options().vm_arguments) {
    text += (text.empty() ? "" : " ") + argument;
  }
  return text;
}

}  // namespace bromo::api
