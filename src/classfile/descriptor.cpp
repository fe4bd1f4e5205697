// Reading, printing and checking descriptors and names.
#include "classfile/descriptor.h"

#include "base/format.h"

namespace bromo::classfile {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

bool is_reserved_in_names(char c) { return c == '.' || c == ';' || c == '[' || c == '/'; }

// The length of the class name that `text` starts with; 0 if one of its parts is empty.
size_t class_name_length(std::string_view text) {
  size_t part_start = 0;
  size_t end = 0;
  for (; end < text.size(); ++end) {
    if (!is_reserved_in_names(text[end])) continue;
    if (text[end] != '/' || end == part_start) break;
    part_start = end + 1;
  }
  return end == part_start ? 0 : end;
}

// The length of the field descriptor that `text` starts with, or 0.
size_t field_descriptor_length(std::string_view text) {
  const size_t dimensions = text.find_first_not_of('[');
  if (dimensions == kNotFound || dimensions > kMaxArrayDimensions) return 0;
  if (text[dimensions] != 'L') {
    const ValueKind kind = kind_of_descriptor(text[dimensions]);
    return kind == ValueKind::kReference || kind == ValueKind::kVoid ? 0 : dimensions + 1;
  }
  const size_t name_length = class_name_length(text.substr(dimensions + 1));
  const size_t end = dimensions + 1 + name_length;
  return name_length != 0 && end < text.size() && text[end] == ';' ? end + 1 : 0;
}

}  // namespace

uint32_t parameter_count(std::string_view method_descriptor) {
  uint32_t count = 0;
  for ([[maybe_unused]] const std::string_view type : Parameters{method_descriptor}) ++count;
  return count;
}

uint32_t parameter_slots(std::string_view method_descriptor) {
  uint32_t slots = 0;
  for (const std::string_view type : Parameters{method_descriptor}) {
    slots += type[0] == 'J' || type[0] == 'D' ? 2 : 1;
  }
  return slots;
}

std::string_view result_descriptor(std::string_view method_descriptor) {
  if (method_descriptor.back() != ';') {
    return method_descriptor.substr(method_descriptor.rfind(')') + 1);
  }
  // A class name may contain ')', so the parameters have to be walked.
  size_t end = 1;
  for (const std::string_view type : Parameters{method_descriptor}) end += type.size();
  return method_descriptor.substr(end + 1);
}

std::string_view package_of(std::string_view class_name) {
  const size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == kNotFound ? 0 : slash);
}

std::string dotted_name(std::string_view class_name) {
  std::string dotted{class_name};
  for (char& c : dotted) {
    if (c == '/') c = '.';
  }
  return dotted;
}

std::string external_type(std::string_view field_descriptor) {
  const size_t dimensions = field_descriptor.find_first_not_of('[');
  const std::string_view element = field_descriptor.substr(dimensions);
  std::string text =
      element[0] == 'L' ? dotted_name(class_name_of(element)) : keyword(kind_of(element));
  for (size_t i = 0; i < dimensions; ++i) text += "[]";
  return text;
}

std::string external_parameters(std::string_view method_descriptor) {
  std::string text;
  for (const std::string_view type : Parameters{method_descriptor}) {
    if (!text.empty()) text += ", ";
    text += external_type(type);
  }
  return text;
}

std::string external_method(std::string_view class_name, std::string_view name,
                            std::string_view descriptor) {
  return bromo::format("{} {}.{}({})", external_type(result_descriptor(descriptor)),
                       dotted_name(class_name), name, external_parameters(descriptor));
}

bool is_valid_class_name(std::string_view name) {
  return !name.empty() && class_name_length(name) == name.size();
}

bool is_valid_field_name(std::string_view name) {
  for (const char c : name) {
    if (is_reserved_in_names(c)) return false;
  }
  return !name.empty();
}

bool is_valid_method_name(std::string_view name) {
  for (const char c : name) {
    if (is_reserved_in_names(c) || c == '<' || c == '>') {
      return name == "<init>" || name == "<clinit>";
    }
  }
  return !name.empty();
}

bool is_valid_field_descriptor(std::string_view descriptor) {
  return !descriptor.empty() && field_descriptor_length(descriptor) == descriptor.size();
}

bool is_valid_method_descriptor(std::string_view descriptor) {
  if (!descriptor.starts_with('(')) return false;
  std::string_view rest = descriptor.substr(1);
  while (!rest.starts_with(')')) {
    const size_t length = field_descriptor_length(rest);
    if (length == 0) return false;
    rest.remove_prefix(length);
  }
  return rest == ")V" || is_valid_field_descriptor(rest.substr(1));
}

}  // namespace bromo::classfile
