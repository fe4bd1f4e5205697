// The options that have a `-XX:` name. The command line, the management interface and the
// diagnostic commands all go through this one table.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/options/options.h"

namespace bromo {

using FlagValue = std::variant<bool, int64_t, double, std::string>;

enum class FlagOrigin : uint8_t { kDefault, kCommandLine, kErgonomic, kManagement, kAttach };

struct Flag {
  std::string_view name;
  FlagValue (*get)(const Options& options);
  // Takes the alternative that `get` gives. False if the value is out of range.
  bool (*set)(Options& options, const FlagValue& value);
  bool is_writable = false;  // While the VM runs.
};

// By name.
std::span<const Flag> all_flags();
// Null if there is none.
const Flag* find_flag(std::string_view name);

// Any thread may call these at any time.
FlagValue flag_value(const Flag& flag);
FlagOrigin flag_origin(const Flag& flag);
bool set_flag(const Flag& flag, const FlagValue& value, FlagOrigin origin,
              Options& target = mutable_options());

// A switch is "true" or "1", "false" or "0". Gives nullopt if the text is not of the flag's type.
std::optional<FlagValue> parse_flag_value(const Flag& flag, std::string_view text);

// "-XX:+Name" or "-XX:Name=value".
std::string describe_flag(const Flag& flag);
// The same of each flag that is not at its default, on one line.
std::string describe_chosen_flags();
// The table of -XX:+PrintFlagsFinal, in the columns that launch scripts parse.
std::string describe_flags();
// The same with the defaults.
std::string describe_initial_flags();

}  // namespace bromo
