#include "base/options/flags.h"

#include <algorithm>
#include <cstdlib>
#include <forward_list>

#include "base/format.h"
#include "base/mutex.h"
#include "base/options/flag_table.h"
#include "base/text.h"

namespace bromo {
namespace {

struct Setting {
  std::string_view name;
  FlagOrigin origin;
  FlagValue value;
};

constinit Mutex mutex;  // Guards these two, and the writable options.
[[clang::no_destroy]] constinit std::vector<Setting> settings;
[[clang::no_destroy]] std::forward_list<Flag> found_inert_flags;

Setting* setting_of(std::string_view name) {
  const auto setting = std::ranges::find(settings, name, &Setting::name);
  return setting == settings.end() ? nullptr : &*setting;
}

FlagValue zero_of(const Flag& flag) {
  if (flag.get != nullptr) return flag.get({});
  if (flag.type == "bool") return false;
  if (flag.type == "double") return 0.0;
  return flag.type.starts_with("ccstr") ? FlagValue{std::string{}} : FlagValue{int64_t{0}};
}

FlagValue default_of(const Flag& flag) {
  return flag.default_text.empty()
             ? zero_of(flag)
             : parse_flag_value(flag, flag.default_text).value_or(zero_of(flag));
}

std::string text_of(const FlagValue& value) {
  std::string text = std::visit([](const auto& each) { return format("{}", each); }, value);
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::string table_of(FlagValue (*value_of)(const Flag&), FlagOrigin (*origin_of)(const Flag&)) {
  constexpr std::string_view kTypes[] = {"bool", "intx", "double", "ccstr"};
  constexpr const char* kOrigins[] = {"default",   "command line", "environment", "config file",
                                      "ergonomic", "management",   "attach"};
  std::string text = "[Global flags]\n";
  for (const Flag& flag : all_flags()) {
    const FlagValue value = value_of(flag);
    text += format("{:>9} {:40} = {:30} {:>20} {{{}}}\n",
                   flag.type.empty() ? kTypes[value.index()] : flag.type, flag.name, text_of(value),
                   flag.is_writable ? "{manageable}" : "{product}", kOrigins[raw(origin_of(flag))]);
  }
  return text;
}

}  // namespace

std::vector<Flag> all_flags() {
  std::vector<Flag> flags{effective_flags().begin(), effective_flags().end()};
  for_each_inert_flag([&](const Flag& flag) { flags.push_back(flag); });
  std::ranges::sort(flags, {}, &Flag::name);
  return flags;
}

const Flag* find_flag(std::string_view name) {
  const auto effective = std::ranges::find(effective_flags(), name, &Flag::name);
  if (effective != effective_flags().end()) return &*effective;
  const MutexLock lock{mutex};
  const auto found = std::ranges::find(found_inert_flags, name, &Flag::name);
  if (found != found_inert_flags.end()) return &*found;
  const std::optional<Flag> inert = look_up_inert_flag(name);
  return inert ? &found_inert_flags.emplace_front(*inert) : nullptr;
}

FlagValue flag_value(const Flag& flag) {
  const MutexLock lock{mutex};
  if (const Setting* setting = setting_of(flag.name); setting != nullptr && flag.is_inert()) {
    return setting->value;
  }
  return flag.get != nullptr ? flag.get(options()) : default_of(flag);
}

FlagOrigin flag_origin(const Flag& flag) {
  const MutexLock lock{mutex};
  if (const Setting* setting = setting_of(flag.name)) return setting->origin;
  const bool was_chosen = flag.get != nullptr && flag.get(options()) != flag.get({});
  return was_chosen ? FlagOrigin::kErgonomic : FlagOrigin::kDefault;
}

bool set_flag(const Flag& flag, const FlagValue& value, FlagOrigin origin, Options& target) {
  const MutexLock lock{mutex};
  if (!flag.is_inert() && !flag.set(target, value)) return false;
  Setting* earlier = setting_of(flag.name);
  (earlier != nullptr ? *earlier : settings.emplace_back()) = {flag.name, origin, value};
  return true;
}

std::optional<FlagValue> given_value(std::string_view name) {
  const MutexLock lock{mutex};
  const Setting* setting = setting_of(name);
  return setting != nullptr ? std::optional{setting->value} : std::nullopt;
}

bool is_switch(const Flag& flag) { return std::holds_alternative<bool>(zero_of(flag)); }

std::optional<FlagValue> parse_flag_value(const Flag& flag, std::string_view text) {
  const FlagValue example = zero_of(flag);
  if (std::holds_alternative<std::string>(example)) return std::string{text};
  if (std::holds_alternative<bool>(example)) {
    const bool is_on = text == "true" || text == "1";
    if (is_on || text == "false" || text == "0") return is_on;
    return std::nullopt;
  }
  if (std::holds_alternative<double>(example)) {
    const std::string terminated{text};
    char* end = nullptr;
    const double number = std::strtod(terminated.c_str(), &end);
    if (text.empty() || *end != 0) return std::nullopt;
    return number;
  }
  const int64_t sign = consume(text, "-") ? -1 : 1;
  const auto size = parse_size(text);
  if (!size) return std::nullopt;
  return sign * static_cast<int64_t>(std::min<uint64_t>(*size, INT64_MAX));
}

std::string describe_flag(const Flag& flag) {
  const FlagValue value = flag_value(flag);
  if (const bool* is_on = std::get_if<bool>(&value)) {
    return format("-XX:{}{}", *is_on ? '+' : '-', flag.name);
  }
  return format("-XX:{}={}", flag.name, text_of(value));
}

std::string describe_chosen_flags() {
  std::string text;
  for (const Flag& flag : all_flags()) {
    if (flag_origin(flag) == FlagOrigin::kDefault) continue;
    text += (text.empty() ? "" : " ") + describe_flag(flag);
  }
  return text;
}

std::string describe_flags() { return table_of(flag_value, flag_origin); }

std::string describe_initial_flags() {
  return table_of(default_of, [](const Flag&) { return FlagOrigin::kDefault; });
}

}  // namespace bromo
