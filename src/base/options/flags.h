// The options that have a `-XX:` name. The command line, the management interface and the
// diagnostic commands all go through this one table.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/options/options.h"

namespace bromo {

using FlagValue = std::variant<bool, int64_t, double, std::string>;

enum class FlagOrigin : uint8_t {
  kDefault,
  kCommandLine,
  kEnvironment,
  kFile,
  kErgonomic,
  kManagement,
  kAttach
};

struct Flag {
  // A flag of HotSpot's that changes nothing here. It reads back what it was last set to.
  bool is_inert() const { return set == nullptr; }

  std::string_view name;
  // For an inert flag: null, or what it reads as until it is set.
  FlagValue (*get)(const Options& options) = nullptr;
  // `value` has the type that `get` returns. Returns false if the value is out of range.
  bool (*set)(Options& options, const FlagValue& value) = nullptr;
  bool is_writable = false;  // May be set while the VM runs.
  // `type` and `default_text` come from hotspot_flags.inc.
  std::string_view type;
  std::string_view default_text;
};

// Returns the flags, sorted by name.
std::vector<Flag> all_flags();
// Returns null if no flag has the name.
const Flag* find_flag(std::string_view name);

// Any thread may read or set a flag at any time.
FlagValue flag_value(const Flag& flag);
FlagOrigin flag_origin(const Flag& flag);
bool set_flag(const Flag& flag, const FlagValue& value, FlagOrigin origin,
              Options& target = mutable_options());
// What the flag has been set to, if it has. It is quicker than finding the flag.
std::optional<FlagValue> given_value(std::string_view name);
inline bool was_switched_on(std::string_view name) { return given_value(name) == FlagValue{true}; }

bool is_switch(const Flag& flag);
// A boolean is "true" or "1", "false" or "0". Returns nullopt if the text is not of the flag's
// type.
std::optional<FlagValue> parse_flag_value(const Flag& flag, std::string_view text);

// Returns "-XX:+Name" or "-XX:Name=value".
std::string describe_flag(const Flag& flag);
// Returns `describe_flag` of each flag that is not at its default, on one line.
std::string describe_chosen_flags();
// Returns the table of -XX:+PrintFlagsFinal, in the columns that launch scripts parse.
std::string describe_flags();
// Returns the table of `describe_flags`, with the default values.
std::string describe_initial_flags();

}  // namespace bromo
