// The options that start with `-XX:`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/options.h"

namespace bromo::vm {

// What the options say. The fields beside `options` only feed its defaults.
struct Settings {
  Options& options;
  bool ignore_unrecognized = false;
  uint32_t processor_count = 0;
  uint64_t memory_bytes = 0;
  double max_heap_percent = 0;
  double initial_heap_percent = 0;
};

// A number of bytes, with an optional k, m, g or t.
std::optional<uint64_t> parse_size(std::string_view text);

// Applies what follows `-XX:`. Returns the complaint about it, or nothing.
std::string apply_flag(std::string_view text, Settings& settings);

}  // namespace bromo::vm
