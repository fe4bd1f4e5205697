// Matches the words of a diagnostic command to its parameters.
#include <algorithm>
#include <charconv>

#include "api/commands/commands.h"

namespace bromo::commands {
namespace {

using Form = Parameter::Form;
using Type = Parameter::Type;

std::optional<int64_t> parse_number(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

bool has_type(std::string_view text, Type type) {
  if (type == Type::kBoolean) return text == "true" || text == "false";
  return type == Type::kText || parse_number(text).has_value();
}

}  // namespace

const char* Parameter::type_name() const {
  return type == Type::kBoolean ? "BOOLEAN" : type == Type::kNumber ? "INT" : "STRING";
}

Throws<Arguments> Arguments::parse(Thread& thread, std::span<const Parameter> parameters,
                                   std::span<const std::string> words) {
  Arguments result;
  result.parameters_ = parameters;
  result.values_.resize(parameters.size());
  const auto value_of = [&](const Parameter& parameter) -> std::optional<std::string>& {
    return result.values_[&parameter - parameters.data()];
  };

  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    auto parameter = std::ranges::find_if(parameters, [&](const Parameter& each) {
      return word.substr(0, equals) == each.name &&
             (each.form == Form::kOption || equals != std::string::npos);
    });
    std::string value = word;
    if (parameter != parameters.end()) {
      const char* implied = parameter->type == Type::kBoolean ? "true" : "";
      value = equals == std::string::npos ? implied : word.substr(equals + 1);
    } else if (!word.starts_with('-')) {
      parameter = std::ranges::find_if(parameters, [&](const Parameter& each) {
        return each.form != Form::kOption && !value_of(each);
      });
    }
    if (parameter == parameters.end()) {
      return thread.raise(Error::kIllegalArgument, "Unknown argument '{}' in diagnostic command.",
                          word);
    }
    if (!has_type(value, parameter->type)) {
      return thread.raise(Error::kIllegalArgument,
                          "The value of '{}' must be of type {}, not '{}'.", parameter->name,
                          parameter->type_name(), value);
    }
    value_of(*parameter) = std::move(value);
  }

  for (const Parameter& parameter : parameters) {
    if (value_of(parameter)) continue;
    if (parameter.form == Form::kArgument) {
      return thread.raise(Error::kIllegalArgument, "The argument '{}' is mandatory.",
                          parameter.name);
    }
    if (parameter.default_value != nullptr) value_of(parameter) = parameter.default_value;
  }
  return result;
}

const std::optional<std::string>& Arguments::value(std::string_view name) const {
  const auto parameter = std::ranges::find(parameters_, name, &Parameter::name);
  BROMO_CHECK(parameter != parameters_.end());
  return values_[parameter - parameters_.begin()];
}

int64_t Arguments::number(std::string_view name) const {
  return parse_number(text(name)).value_or(0);
}

}  // namespace bromo::commands
