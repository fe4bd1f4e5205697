// What -XX:Profile and its companions ask for.
#pragma once

#include <cstdint>
#include <string>

namespace bromo {

struct ProfileOptions {
  std::string path;  // Empty unless the whole run is to be profiled.
  std::string event = "cpu";
  uint32_t hertz = 100;
};

// Never destroyed, because other threads go on while one exits.
inline ProfileOptions& profile_options() {
  static auto* const instance = new ProfileOptions;
  return *instance;
}

}  // namespace bromo
