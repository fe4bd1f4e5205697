// Format checking (JVMS 4.8): from untrusted bytes to a ClassFile.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "classfile/class_file.h"

namespace bromo::classfile {

struct ParseOptions {
  // Only for messages: the caller compares it with the name inside the file. Empty if unknown.
  std::string_view expected_name = {};
  // Skips the checks of text, names, descriptors, duplicates and attribute contents. For the
  // class library, and for bytes that were parsed before.
  bool trusted = false;
  // For a class that is not verified. Lookups find the first of two equal members.
  bool allows_duplicate_members = false;
  bool enable_preview = false;
};

// Fills `file`, which then borrows `bytes`, or returns what is wrong.
[[nodiscard]] std::optional<Failure> parse(std::span<const uint8_t> bytes,
                                           const ParseOptions& options, ClassFile& file);

}  // namespace bromo::classfile
