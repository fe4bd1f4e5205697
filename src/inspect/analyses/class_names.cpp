#include "inspect/analyses/class_names.h"

#include <algorithm>
#include <set>

#include "base/format.h"
#include "base/text.h"
#include "base/value_kind.h"
#include "classfile/descriptor.h"

namespace bromo::inspect {
namespace {

constexpr size_t kMaxSuggestions = 5;

// Nested classes look like packages, and case does not count.
std::string loosened(std::string_view name) {
  std::string text{name};
  for (char& letter : text) {
    if (letter == '$' || letter == '/') letter = '.';
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return text;
}

std::string_view without_package(std::string_view name) { return name.substr(name.rfind('.') + 1); }

}  // namespace

std::string external_name(std::string_view internal_name) {
  std::string name = classfile::dotted_name(internal_name);
  if (const size_t suffix = name.rfind("+0x"); suffix != std::string::npos) name[suffix] = '/';
  return name;
}

std::string source_name(std::string_view external_name) {
  const size_t dimensions = external_name.find_first_not_of('[');
  if (dimensions == 0 || dimensions == std::string_view::npos) return std::string{external_name};
  std::string_view element = external_name.substr(dimensions);
  if (element.size() == 1) {
    element = keyword(kind_of_descriptor(element[0]));
  } else if (consume(element, "L") && element.ends_with(';')) {
    element.remove_suffix(1);
  }
  std::string name{element};
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

std::string stable_name(std::string source_name) {
  const size_t start = source_name.find("/0x");
  if (start == std::string::npos) return source_name;
  const size_t end = source_name.find_first_not_of("0123456789abcdef", start + 3);
  return source_name.erase(start, end - start);
}

bool is_called(std::string_view name, std::string_view typed) {
  return format(".{}", name).ends_with("." + source_name(typed));
}

std::string suggest_classes(std::string_view typed, std::span<const std::string> source_names) {
  const std::string wanted = loosened(source_name(typed));
  const std::string_view last_word = without_package(wanted);
  // The nearest are kept: those with that very ending, or else by the spelling of the last word.
  std::set<std::pair<bool, std::string_view>> nearest;
  size_t least_distance = last_word.size() / 4 + 1;
  for (const std::string& name : source_names) {
    const std::string loose = loosened(name);
    const size_t distance =
        is_called(loose, wanted) ? 0 : 1 + edit_distance(last_word, without_package(loose));
    if (distance > least_distance) continue;
    if (distance < least_distance) nearest.clear();
    least_distance = distance;
    const bool is_of_library =
        name.starts_with("java.") || name.starts_with("jdk.") || name.starts_with("sun.");
    nearest.emplace(is_of_library, name);
  }

  const size_t count = std::min(nearest.size(), kMaxSuggestions);
  std::string text;
  auto next = nearest.begin();
  for (size_t i = 0; i < count; ++i, ++next) {
    text += format("{}{}",
                   i == 0           ? " Did you mean "
                   : i + 1 == count ? " or "
                                    : ", ",
                   next->second);
  }
  return count == 0 ? "" : text + '?';
}

}  // namespace bromo::inspect
